//! A host's first message: the settings, the topology, and where the child leaves its process ID.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use tuplewire_config::Settings;
use tuplewire_config::internal::settings_to_text;
use tuplewire_topology::internal::{self, ComponentOutline, Grouping, Outline, StreamOutline};
use tuplewire_topology::{Task, TaskId};

const MAX_NESTING: usize = 32;

/// Storm counts its tasks from 1.
pub(crate) fn number_of(task: TaskId) -> i64 {
    i64::from(internal::position_of(task)) + 1
}

pub(crate) fn task_numbered(number: i64) -> Option<TaskId> {
    u32::try_from(number.checked_sub(1)?).ok().map(internal::task_at)
}

pub(crate) fn setup_message(task: &Task, pid_directory: &Path) -> String {
    let outline = internal::outline(task);
    json!({ "pidDir": pid_directory.to_string_lossy(), "conf": conf(task, &outline.name), "context": context(task, &outline) })
        .to_string()
}

/// The user's and Storm's keys. Ours may name secret files, and mean nothing to a child.
fn conf(task: &Task, topology: &str) -> Value {
    let mut conf: Map<_, _> = serde_json::from_str(&settings_to_text(task.settings())).unwrap_or_default();
    conf.retain(|key, _| !key.starts_with("tuplewire."));
    let mut conf = with_types(with_nesting(conf));
    let options = internal::options(task);
    let seconds = |time: std::time::Duration| time.as_secs_f64().ceil() as u64;
    conf["topology.name"] = topology.into();
    conf["topology.debug"] = options.debug.into();
    conf["topology.tick.tuple.freq.secs"] = options.tick.map(seconds).into();
    conf["topology.message.timeout.secs"] = options.message_timeout.map(seconds).into();
    conf
}

/// Settings do not tell `db.host` from a `host` under `db`, so a child gets both.
fn with_nesting(flat: Map<String, Value>) -> Value {
    let mut both = Value::Object(flat.clone());
    for (key, value) in flat.into_iter().filter(|(key, _)| (1..MAX_NESTING).contains(&key.matches('.').count())) {
        let place = key
            .split('.')
            .try_fold(&mut both, |place, part| (place.is_object() || place.is_null()).then(|| &mut place[part]));
        if let Some(place @ Value::Null) = place {
            *place = value;
        }
    }
    both
}

/// Settings keep every value as text. What reads back as the same number or boolean becomes one.
fn with_types(value: Value) -> Value {
    match value {
        Value::String(text) => match serde_json::from_str(&text) {
            Ok(typed @ (Value::Bool(_) | Value::Number(_))) if format!("{typed}") == text => typed,
            _ => text.into(),
        },
        Value::Array(items) => items.into_iter().map(with_types).collect(),
        Value::Object(members) => members.into_iter().map(|(key, value)| (key, with_types(value))).collect(),
        other => other,
    }
}

fn context(task: &Task, outline: &Outline) -> Value {
    let names = outline.components.iter().flat_map(|component| std::iter::repeat_n(&*component.name, component.tasks));
    let mut context = json!({
        "taskid": number_of(task.id()),
        "componentid": task.component(),
        "task->component": (1..).map(|number: u32| number.to_string()).zip(names).collect::<Value>(),
        "stream->outputfields": {},
        "stream->target->grouping": {},
        "source->stream->grouping": {},
        "source->stream->fields": {},
    });
    let mut streams = Vec::new();
    for ComponentOutline { name: source, streams: declared, .. } in &outline.components {
        for StreamOutline { name, fields, subscribers, .. } in declared {
            if source == task.component() {
                streams.push(name);
                context["stream->outputfields"][name] = json!(fields);
                context["stream->target->grouping"][name] =
                    subscribers.iter().map(|(bolt, by)| (bolt, grouping(by))).collect();
            }
            if let Some((_, by)) = subscribers.iter().find(|(bolt, _)| bolt == task.component()) {
                context["source->stream->grouping"][source][name] = grouping(by);
                context["source->stream->fields"][source][name] = json!(fields);
            }
        }
    }
    context["streams"] = json!(streams);
    context
}

/// As Storm tells of its own.
fn grouping(grouping: &Grouping) -> Value {
    match grouping {
        Grouping::Fields(fields) => json!({ "type": "FIELDS", "fields": fields }),
        Grouping::Global => json!({ "type": "FIELDS", "fields": [] }),
        Grouping::Shuffle => json!({ "type": "SHUFFLE" }),
        Grouping::None => json!({ "type": "NONE" }),
        Grouping::LocalOrShuffle => json!({ "type": "LOCAL_OR_SHUFFLE" }),
        Grouping::All => json!({ "type": "ALL" }),
        Grouping::Direct => json!({ "type": "DIRECT" }),
        Grouping::PartialKey(_) | Grouping::Custom(_) => json!({ "type": "CUSTOM_SERIALIZED" }),
    }
}

/// What Storm has told its child.
pub(crate) struct Setup {
    pub pid_directory: PathBuf,
    pub conf: Map<String, Value>,
    pub outline: Outline,
    pub task: TaskId,
}

impl Setup {
    pub fn parse(message: &str) -> Result<Self, String> {
        let setup: Value =
            serde_json::from_str(message).map_err(|why| format!("a message that is not JSON ({why})"))?;
        let context = &setup["context"];
        let lacks = |what: &str| format!("a first message without a usable `{what}`");
        let mut components = components(&context["task->component"]).ok_or_else(|| lacks("task->component"))?;
        let own = context["taskid"].as_i64().ok_or_else(|| lacks("taskid"))?;
        let own_name = context["task->component"][own.to_string()].as_str().ok_or_else(|| lacks("taskid"))?;
        for ComponentOutline { name, streams, .. } in &mut components {
            let inputs = members(&context["source->stream->fields"][&*name]);
            let outputs = members(&context["stream->outputfields"]).filter(|_| name == own_name);
            for (stream, fields) in outputs.chain(inputs) {
                let fields = serde_json::from_value(fields.clone()).map_err(|_| lacks("stream->outputfields"))?;
                let mut targets = members(&context["stream->target->grouping"][stream]);
                let is_direct = targets.any(|(_, grouping)| grouping["type"] == "DIRECT");
                streams.push(StreamOutline { name: stream.clone(), fields, is_direct, subscribers: Vec::new() });
            }
        }
        Ok(Self {
            pid_directory: setup["pidDir"].as_str().ok_or_else(|| lacks("pidDir"))?.into(),
            outline: Outline {
                name: setup["conf"]["topology.name"].as_str().unwrap_or_default().to_owned(),
                components,
            },
            task: task_numbered(own).ok_or_else(|| lacks("taskid"))?,
            conf: setup["conf"].as_object().cloned().unwrap_or_default(),
        })
    }

    /// Storm's values of the keys that `own` lacks.
    pub fn settings_beside(&self, own: &Settings) -> tuplewire_core::Result<Settings> {
        let mut settings = own.clone();
        let mut open = Vec::from_iter(self.conf.iter().map(|(key, value)| (key.clone(), value)));
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        while let Some((key, value)) = open.pop() {
            let value = match value {
                Value::Null => continue,
                Value::Object(members) => {
                    open.extend(members.iter().map(|(inner, value)| (format!("{key}.{inner}"), value)));
                    continue;
                }
                Value::Array(items) => Vec::from_iter(items.iter().map(text)).join(","),
                single => text(single),
            };
            if own.keys().all(|own| own != key) {
                settings = settings.set(&key, value)?;
            }
        }
        Ok(settings)
    }
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// Storm numbers the tasks from 1 without a gap, one component after another. The system's task is -1.
fn components(names_by_task: &Value) -> Option<Vec<ComponentOutline>> {
    let names = members(names_by_task).map(|(number, name)| Some((number.parse().ok()?, name.as_str()?)));
    let names: BTreeMap<i64, &str> = names.collect::<Option<_>>()?;
    let mut components = Vec::<ComponentOutline>::new();
    for (expected, (&number, &name)) in (1..).zip(names.range(1..)) {
        match components.last_mut() {
            _ if number != expected => return None,
            Some(last) if last.name == name => last.tasks += 1,
            _ => components.push(ComponentOutline { name: name.to_owned(), tasks: 1, streams: Vec::new() }),
        }
    }
    Some(components)
}
