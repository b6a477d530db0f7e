//! What a host and its child say after the set-up. An error completes "it has written".

use std::borrow::Cow;

use tuplewire_core::Limits;
use tuplewire_json::internal::{Document, Kind, Node, excerpt};
use tuplewire_topology::DEFAULT_STREAM;

pub(crate) const HEARTBEAT_STREAM: &str = "__heartbeat";
pub(crate) const TICK_STREAM: &str = "__tick";

pub(crate) enum FromChild<'d> {
    Pid,
    Emit(Emit<'d>),
    Ack(Cow<'d, str>),
    Fail(Cow<'d, str>),
    Sync,
    /// With its level, from 0 for trace to 4 for an error.
    Log(i64, Cow<'d, str>),
    Error(Cow<'d, str>),
    Metrics,
}

pub(crate) struct Emit<'d> {
    pub values: Node<'d>,
    pub stream: Cow<'d, str>,
    /// Storm's number of the receiver, for a direct emit.
    pub task: Option<i64>,
    pub needs_task_ids: bool,
    pub anchors: Vec<Cow<'d, str>>,
    /// A spout's ID for it, which may be any JSON.
    pub id: Option<Node<'d>>,
}

pub(crate) enum FromHost<'d> {
    Input(Input<'d>),
    Next,
    Ack(Cow<'d, str>),
    Fail(Cow<'d, str>),
    /// `activate` or `deactivate`.
    Switch,
}

pub(crate) struct Input<'d> {
    pub id: Cow<'d, str>,
    pub task: i64,
    pub stream: Cow<'d, str>,
    pub values: Node<'d>,
}

pub(crate) fn parse(message: &str, limits: Limits) -> Result<Document<'_>, String> {
    Document::parse(message, limits).map_err(|why| format!("a message that is not JSON ({why})"))
}

/// An object's members. One that is `null` counts as missing.
#[derive(Clone, Copy)]
struct Members<'d>(Node<'d>);

impl<'d> Members<'d> {
    fn of(message: Node<'d>) -> Result<Self, String> {
        match message.kind() {
            Kind::Object => Ok(Self(message)),
            _ => Err(format!("{} where an object is due", message.summary())),
        }
    }

    fn get(self, key: &str) -> Option<Node<'d>> {
        let found = self.0.members().find(|(name, _)| name.string().is_ok_and(|name| name == key));
        found.map(|(_, value)| value).filter(|value| value.kind() != Kind::Null)
    }

    fn optional<T>(self, key: &str, read: impl Fn(Node<'d>) -> Option<T>) -> Result<Option<T>, String> {
        let unusable = |value: Node<'_>| format!("a message whose `{key}` is {}", value.summary());
        self.get(key).map(|value| read(value).ok_or_else(|| unusable(value))).transpose()
    }

    fn required<T>(self, key: &str, read: impl Fn(Node<'d>) -> Option<T>) -> Result<T, String> {
        self.optional(key, read)?.ok_or_else(|| format!("a message without `{key}`"))
    }
}

fn text(node: Node<'_>) -> Option<Cow<'_, str>> {
    node.string().ok()
}

/// Some libraries turn an ID into a number.
fn id(node: Node<'_>) -> Option<Cow<'_, str>> {
    if node.kind() == Kind::Number { Some(node.spelling().into()) } else { text(node) }
}

fn ids(node: Node<'_>) -> Option<Vec<Cow<'_, str>>> {
    if node.kind() == Kind::Array { node.items().map(id).collect() } else { id(node).map(|id| vec![id]) }
}

fn parsed<T: std::str::FromStr>(node: Node<'_>) -> Option<T> {
    node.spelling().parse().ok()
}

fn array(node: Node<'_>) -> Option<Node<'_>> {
    (node.kind() == Kind::Array).then_some(node)
}

impl<'d> FromChild<'d> {
    pub fn of(message: Node<'d>) -> Result<Self, String> {
        let members = Members::of(message)?;
        let Some(command) = members.optional("command", text)? else {
            return members.get("pid").map(|_| Self::Pid).ok_or_else(|| "a message without `command`".to_owned());
        };
        let remark =
            || members.get("msg").map(|it| text(it).unwrap_or_else(|| it.summary().into())).unwrap_or_default();
        Ok(match &*command {
            "emit" => {
                let task = members.optional("task", parsed)?.filter(|&task| task != 0);
                Self::Emit(Emit {
                    values: members.required("tuple", array)?,
                    stream: members.optional("stream", text)?.unwrap_or(DEFAULT_STREAM.into()),
                    task,
                    needs_task_ids: members.optional("need_task_ids", parsed)?.unwrap_or(true) && task.is_none(),
                    anchors: members.optional("anchors", ids)?.unwrap_or_default(),
                    id: members.get("id"),
                })
            }
            "ack" => Self::Ack(members.required("id", id)?),
            "fail" => Self::Fail(members.required("id", id)?),
            "sync" => Self::Sync,
            "log" => Self::Log(members.get("level").and_then(parsed).unwrap_or(2), remark()),
            "error" => Self::Error(remark()),
            "metrics" => Self::Metrics,
            other => return Err(format!("the unknown command {}", excerpt(other))),
        })
    }
}

impl<'d> FromHost<'d> {
    pub fn of(message: Node<'d>) -> Result<Self, String> {
        let members = Members::of(message)?;
        Ok(match members.optional("command", text)?.as_deref() {
            None => Self::Input(Input {
                id: members.required("id", id)?,
                task: members.required("task", parsed)?,
                stream: members.required("stream", text)?,
                values: members.required("tuple", array)?,
            }),
            Some("next") => Self::Next,
            Some("ack") => Self::Ack(members.required("id", id)?),
            Some("fail") => Self::Fail(members.required("id", id)?),
            Some("activate" | "deactivate") => Self::Switch,
            Some(other) => return Err(format!("the unknown command {}", excerpt(other))),
        })
    }
}
