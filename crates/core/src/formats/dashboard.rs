//! `dashboard.yaml`: a skill's title, icon, tabs, place in a hub, and dependencies.

use serde_yaml::{Mapping, Value};

use super::yaml;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Dashboard {
    pub(crate) hub: Option<String>,
    pub(crate) role: Role,
    pub(crate) title: Option<String>,
    pub(crate) subtitle: Option<String>,
    /// The name of a Lucide icon.
    pub(crate) icon: Option<String>,
    pub(crate) tabs: Vec<Tab>,
    pub(crate) required: Vec<String>,
    pub(crate) optional: Vec<String>,
    pub(crate) enablers: Vec<String>,
    pub(crate) flaws: Vec<String>,
    /// The value of `hub.role`, if it is not a valid role.
    pub(crate) unknown_role: Option<String>,
}

/// A skill's place in its hub.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    None,
    Primary,
    Extension {
        extends: Option<String>,
        route: Option<String>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Tab {
    pub(crate) id: String,
    pub(crate) label: Option<String>,
    pub(crate) icon: Option<String>,
    pub(crate) is_default: bool,
}

pub(crate) fn read(text: &str) -> Dashboard {
    let mut flaws = Vec::new();
    let document = yaml::parse(text).unwrap_or_else(|reason| {
        flaws.push(format!("it is not strict YAML: {reason}"));
        yaml::parse(&yaml::mend(text)).unwrap_or_default()
    });
    let hub = section(&document, "hub", &mut flaws);
    let needs = match yaml::field(&document, "dependencies") {
        // A bare list can only mean the required ones.
        Some(list @ Value::Sequence(_)) => Mapping::from_iter([("required".into(), list.clone())]),
        _ => section(&document, "dependencies", &mut flaws),
    };
    let names = |key| yaml::field(&needs, key).map(yaml::names).unwrap_or_default();
    let shown = |key| yaml::text_field(&hub, key).or_else(|| yaml::text_field(&document, key));
    let tabs = yaml::field(&document, "tabs").and_then(Value::as_sequence);
    let role = role(&hub);
    Dashboard {
        hub: yaml::text_field(&hub, "id"),
        unknown_role: role.clone().err(),
        role: role.unwrap_or_default(),
        title: shown("title"),
        subtitle: shown("subtitle"),
        icon: shown("icon"),
        tabs: tabs.into_iter().flatten().filter_map(tab).collect(),
        required: names("required"),
        optional: names("optional"),
        enablers: yaml::field(&document, "enablers").map(yaml::names).unwrap_or_default(),
        flaws,
    }
}

fn section(document: &Mapping, key: &str, flaws: &mut Vec<String>) -> Mapping {
    match yaml::field(document, key) {
        Some(Value::Mapping(section)) => section.clone(),
        None | Some(Value::Null) => Mapping::new(),
        Some(_) => {
            flaws.push(format!("`{key}` must hold indented `key: value` lines"));
            Mapping::new()
        }
    }
}

fn role(hub: &Mapping) -> Result<Role, String> {
    let extends = yaml::text_field(hub, "extends");
    let extension =
        || Role::Extension { extends: extends.clone(), route: yaml::text_field(hub, "routePrefix") };
    Ok(match yaml::text_field(hub, "role").map(|role| role.to_lowercase()).as_deref() {
        Some("primary") => Role::Primary,
        Some("extension") => extension(),
        None if extends.is_some() => extension(),
        None if yaml::field(hub, "id").is_some() => Role::Primary,
        None => Role::None,
        Some(other) => return Err(other.to_owned()),
    })
}

fn tab(listed: &Value) -> Option<Tab> {
    let Some(fields) = listed.as_mapping() else {
        return Some(Tab { id: yaml::text(listed)?, label: None, icon: None, is_default: false });
    };
    let default = yaml::text_field(fields, "default").map(|flag| flag.to_lowercase());
    Some(Tab {
        id: yaml::text_field(fields, "id")?,
        label: yaml::text_field(fields, "label"),
        icon: yaml::text_field(fields, "icon"),
        is_default: matches!(default.as_deref(), Some("true" | "yes" | "on")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tabs_and_an_unquoted_colon_read_like_clean_yaml() {
        let found =
            read("hub:\n\tid: garden\n\ttitle: Garden: beds\nDependencies:\n\trequired: weather, soil\n");
        assert_eq!(found.title.unwrap(), "Garden: beds");
        assert_eq!(found.required, ["weather", "soil"]);
        assert_eq!(found.role, Role::Primary);
        assert_eq!(found.flaws.len(), 1);
    }

    #[test]
    fn a_wrong_field_is_named() {
        assert_eq!(read("hub: {role: boss}").unknown_role.as_deref(), Some("boss"));
        assert!(read("hub: garden").flaws[0].contains("`hub`"));
    }
}
