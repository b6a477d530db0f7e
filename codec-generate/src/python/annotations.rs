//! The type that a shape has in Python.

use tuplewire_core::internal::Shape;

use super::forms::is_native;
use super::module::Module;

impl Module<'_> {
    pub(super) fn annotation(&self, shape: &Shape) -> String {
        let builtin = |name| self.import("builtins", name);
        let of = |name, parts: &[String]| format!("{}[{}]", builtin(name), parts.join(", "));
        let parts = || shape.children().into_iter().map(|child| self.annotation(child)).collect::<Vec<_>>();
        match shape {
            Shape::Bool => builtin("bool"),
            Shape::Int(_) | Shape::Fixed(_) | Shape::NonZero(_) => builtin("int"),
            Shape::F32 | Shape::F64 => builtin("float"),
            Shape::Option(item) if self.forms.needs_some(item) => {
                format!("{}[{}] | None", self.import("tuplewire", "Some"), self.annotation(item))
            }
            Shape::Option(item) => format!("{} | None", self.annotation(item)),
            Shape::Seq(item) | Shape::Array(item, _) if **item == Shape::BYTE => builtin("bytes"),
            Shape::Set(item) if self.forms.is_hashable(item) => of("set", &parts()),
            Shape::Seq(_) | Shape::Array(..) | Shape::Set(_) => of("list", &parts()),
            Shape::Map(key, _) if self.forms.is_hashable(key) => of("dict", &parts()),
            Shape::Map(..) => of("list", &[of("tuple", &parts())]),
            Shape::Tuple(items) if items.is_empty() => of("tuple", &["()".to_owned()]),
            Shape::Tuple(_) => of("tuple", &parts()),
            Shape::Named(name) if is_native(self.schema, self.schema.definition(name)) => self.native(name),
            Shape::Named(name) => self.classes(name)[0].clone(),
            Shape::Char | Shape::Text | Shape::Unknown => builtin("str"),
        }
    }

    fn native(&self, name: &str) -> String {
        let builtin = |name| self.import("builtins", name);
        let ours = |name| self.import("tuplewire", name);
        let ip =
            |names: &[&str]| names.iter().map(|name| self.import("ipaddress", name)).collect::<Vec<_>>().join(" | ");
        let socket = |names| format!("{}[{}, {}]", builtin("tuple"), ip(names), builtin("int"));
        match name {
            "uuid.Uuid" => self.import("uuid", "UUID"),
            "rust_decimal.Decimal" => self.import("decimal", "Decimal"),
            "std.Path" => builtin("str"),
            "std.Ipv4Addr" => ip(&["IPv4Address"]),
            "std.Ipv6Addr" => ip(&["IPv6Address"]),
            "std.IpAddr" => ip(&["IPv4Address", "IPv6Address"]),
            "std.SocketAddrV4" => socket(&["IPv4Address"]),
            "std.SocketAddrV6" => socket(&["IPv6Address"]),
            "std.SocketAddr" => socket(&["IPv4Address", "IPv6Address"]),
            "ipnet.Ipv4Net" => ip(&["IPv4Interface"]),
            "ipnet.Ipv6Net" => ip(&["IPv6Interface"]),
            "ipnet.IpNet" => ip(&["IPv4Interface", "IPv6Interface"]),
            "std.Duration" | "chrono.TimeDelta" | "jiff.SignedDuration" | "time.Duration" => ours("Duration"),
            "std.SystemTime" | "chrono.DateTimeUtc" | "jiff.Timestamp" | "time.UtcDateTime" => ours("Instant"),
            "chrono.NaiveDate" | "jiff.Date" | "time.Date" => {
                format!("{} | {}", self.import("datetime", "date"), ours("FarDate"))
            }
            "chrono.NaiveTime" | "jiff.Time" | "time.Time" => ours("LocalTime"),
            "chrono.NaiveDateTime" | "jiff.DateTime" | "time.PrimitiveDateTime" => ours("LocalDateTime"),
            "chrono.DateTimeOffset" | "time.OffsetDateTime" => ours("OffsetDateTime"),
            "jiff.ZonedDateTime" => ours("ZonedDateTime"),
            "chrono.FixedOffset" | "time.UtcOffset" => self.import("datetime", "timedelta"),
            "json.Value" => ours("Json"),
            "json.Number" => format!("{} | {}", builtin("int"), builtin("float")),
            "tuplewire.Value" => ours("Value"),
            _ => unreachable!("`{name}` is a built-in type without a form in Python"),
        }
    }
}
