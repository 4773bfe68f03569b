//! Describes one layer of a Figma design in short phrases, such as `320 × 40` or `gap 8`: its place, size, layout,
//! colours and text. A `node` is a layer's JSON, and a paint is Figma's word for one colour, gradient or image.
//!
//! A property that has its default value is left out, so most functions here return an `Option`.

use indexmap::IndexSet;
use serde_json::Value;

const PADDING_KEYS: [&str; 4] = ["paddingTop", "paddingRight", "paddingBottom", "paddingLeft"];
const STROKE_SIDE_KEYS: [&str; 4] = ["top", "right", "bottom", "left"];

/// Describes the layers of one file, and numbers their text styles as it meets them.
pub(super) struct Describer<'a> {
    /// The part of the response that has Figma's tables of components and styles.
    file: &'a Value,
    /// Each variable, by its id.
    variables: &'a Value,
    /// The description of each text style met so far. The first is called `T1`, the second `T2`, and so on.
    text_styles: IndexSet<String>,
}

impl<'a> Describer<'a> {
    pub(super) fn new(file: &'a Value, variables: &'a Value) -> Self {
        Self { file, variables, text_styles: IndexSet::new() }
    }

    pub(super) fn describe(&mut self, node: &Value, parent: &Value) -> Vec<String> {
        let mut phrases = Vec::new();
        phrases.extend(position(node, parent));
        phrases.extend(size(node));
        phrases.extend(self.component(node));
        phrases.extend(auto_layout(node));
        phrases.extend(self.appearance(node));
        phrases.extend(gaps_and_limits(node));
        phrases.extend(items(&node["effects"]).iter().filter(|effect| is_visible(effect)).map(describe_effect));
        phrases.extend(variants(node));
        phrases.extend(self.bound_variables(node));
        phrases.extend(self.text(node));
        phrases
    }

    /// Lists the text styles that have been met, a line for each.
    pub(super) fn text_style_list(&self) -> String {
        self.text_styles.iter().enumerate().map(|(index, style)| format!("- T{}: {style}\n", index + 1)).collect()
    }

    /// Names the component of which the layer is an instance.
    fn component(&self, node: &Value) -> Option<String> {
        let id = node["componentId"].as_str().unwrap_or("");
        let name = self.file["components"][id].get("name")?;
        Some(format!("of {name}"))
    }

    fn appearance(&self, node: &Value) -> Vec<String> {
        let mut phrases = Vec::new();
        if let Some(fills) = self.paints(&node["fills"]) {
            phrases.push(format!("fill {fills}"));
        }
        if let Some(strokes) = self.paints(&node["strokes"]) {
            phrases.push(format!("border {} {strokes}", border_width(node)));
        }
        phrases.extend(corner_radius(node));
        phrases.extend(number_unless_default("opacity", &node["opacity"], 1.0));
        if node["clipsContent"] == true {
            phrases.push("clips".to_owned());
        }
        phrases
    }

    /// Describes the visible paints in a list of fills or strokes.
    fn paints(&self, paints: &Value) -> Option<String> {
        let visible = items(paints).iter().filter(|paint| is_visible(paint));
        let described = visible.map(|paint| self.paint(paint)).collect::<Vec<_>>().join(" + ");
        if described.is_empty() { None } else { Some(described) }
    }

    fn paint(&self, paint: &Value) -> String {
        let Some(solid) = paint.get("color") else { return gradient_or_image(paint) };
        let colour = hex_colour(solid, &paint["opacity"]);
        match self.variable_name(&paint["boundVariables"]["color"]) {
            Some(name) => format!("{colour} {name}"),
            None => colour,
        }
    }

    /// Names the variables from which the layer's properties take their values.
    fn bound_variables(&self, node: &Value) -> Vec<String> {
        let Some(bindings) = node["boundVariables"].as_object() else { return Vec::new() };
        let mut phrases = Vec::new();
        for (property, alias) in bindings {
            if let Some(name) = self.variable_name(alias) {
                phrases.push(format!("{property} is {name}"));
            }
        }
        phrases
    }

    /// The name of the variable that `alias` refers to. An alias is Figma's reference to a variable, `{"id": ...}`.
    fn variable_name(&self, alias: &Value) -> Option<&Value> {
        self.variables[alias["id"].as_str()?].get("name")
    }

    /// Gives a text layer's style number and words, as in `T1 "Add to cart"`. A new style is added to `text_styles`.
    fn text(&mut self, node: &Value) -> Option<String> {
        let words = node.get("characters")?;
        let style = self.text_style(node);
        let (index, _) = self.text_styles.insert_full(style);
        let has_overrides = node["styleOverrideTable"].as_object().is_some_and(|overrides| !overrides.is_empty());
        let remark = if has_overrides { " (parts of it have other styles)" } else { "" };
        Some(format!("T{} {words}{remark}", index + 1))
    }

    fn text_style(&self, node: &Value) -> String {
        let style = &node["style"];
        let family = &style["fontFamily"];
        let weight = rounded(&style["fontWeight"]);
        let size = rounded(&style["fontSize"]);
        let line_height = rounded(&style["lineHeightPx"]);
        let mut phrases = vec![format!("{family} {weight} {size}/{line_height}")];
        if style["italic"] == true {
            phrases.push("italic".to_owned());
        }
        phrases.extend(number_unless_default("spacing", &style["letterSpacing"], 0.0));
        phrases.extend(keyword_unless_default(&style["textAlignHorizontal"], "LEFT"));
        phrases.extend(keyword_unless_default(&style["textCase"], "ORIGINAL"));
        phrases.extend(keyword_unless_default(&style["textDecoration"], "NONE"));
        let style_id = node["styles"]["text"].as_str().unwrap_or("");
        if let Some(name) = self.file["styles"][style_id].get("name") {
            phrases.push(format!("named {name}"));
        }
        phrases.join(", ")
    }
}

/// Gives the offset from the parent, unless the parent's auto layout places the layer.
fn position(node: &Value, parent: &Value) -> Option<String> {
    let bounds = &node["absoluteBoundingBox"];
    let parent_bounds = &parent["absoluteBoundingBox"];
    let parent_has_layout = parent["layoutMode"].as_str().is_some_and(|mode| mode != "NONE");
    let follows_layout = parent_has_layout && node["layoutPositioning"] != "ABSOLUTE";
    if follows_layout || !parent_bounds.is_object() {
        return None;
    }
    let x = rounded_difference(&bounds["x"], &parent_bounds["x"]);
    let y = rounded_difference(&bounds["y"], &parent_bounds["y"]);
    Some(format!("at {x},{y}"))
}

fn size(node: &Value) -> Option<String> {
    let bounds = &node["absoluteBoundingBox"];
    if !bounds.is_object() {
        return None;
    }
    let width = length_with_sizing(&bounds["width"], &node["layoutSizingHorizontal"]);
    let height = length_with_sizing(&bounds["height"], &node["layoutSizingVertical"]);
    Some(format!("{width} × {height}"))
}

/// Gives `320` for a fixed length, and `320 hug` or `320 fill` for one that adapts.
fn length_with_sizing(length: &Value, sizing: &Value) -> String {
    match keyword_unless_default(sizing, "FIXED") {
        Some(sizing) => format!("{} {sizing}", rounded(length)),
        None => rounded(length).to_string(),
    }
}

fn auto_layout(node: &Value) -> Vec<String> {
    let mut phrases = Vec::new();
    phrases.extend(keyword_unless_default(&node["layoutMode"], "NONE"));
    phrases.extend(keyword_unless_default(&node["layoutWrap"], "NO_WRAP"));
    if let Some(padding) = lengths_unless_all_zero(PADDING_KEYS.map(|key| &node[key])) {
        phrases.push(format!("pad {padding}"));
    }
    phrases.extend(alignment("justify", &node["primaryAxisAlignItems"]));
    phrases.extend(alignment("align", &node["counterAxisAlignItems"]));
    phrases
}

fn gaps_and_limits(node: &Value) -> Vec<String> {
    let mut phrases = Vec::new();
    phrases.extend(number_unless_default("gap", &node["itemSpacing"], 0.0));
    phrases.extend(number_unless_default("cross-gap", &node["counterAxisSpacing"], 0.0));
    phrases.extend(number_unless_default("columns", &node["gridColumnCount"], 0.0));
    phrases.extend(number_unless_default("column-gap", &node["gridColumnGap"], 0.0));
    phrases.extend(number_unless_default("row-gap", &node["gridRowGap"], 0.0));
    for key in ["minWidth", "maxWidth", "minHeight", "maxHeight", "rotation"] {
        phrases.extend(number_unless_default(key, &node[key], 0.0));
    }
    phrases
}

/// Gives the width of each side, or else the one width that they share.
fn border_width(node: &Value) -> String {
    let sides = STROKE_SIDE_KEYS.map(|key| &node["individualStrokeWeights"][key]);
    lengths_unless_all_zero(sides).unwrap_or_else(|| rounded(&node["strokeWeight"]).to_string())
}

/// Gives the radius of each corner, or else the one radius that they share.
fn corner_radius(node: &Value) -> Option<String> {
    match lengths_unless_all_zero(items(&node["rectangleCornerRadii"])) {
        Some(radii) => Some(format!("radius {radii}")),
        None => number_unless_default("radius", &node["cornerRadius"], 0.0),
    }
}

/// Describes a paint that is not one colour, by its kind and any gradient stops.
fn gradient_or_image(paint: &Value) -> String {
    let kind = format!("{} {}", lower_case(&paint["type"]), lower_case(&paint["scaleMode"]));
    let mut described = kind.trim_end().to_owned();
    for stop in items(&paint["gradientStops"]) {
        let percent = rounded(&stop["position"]) * 100.0;
        described += &format!(" {} {percent:.0}%", hex_colour(&stop["color"], &paint["opacity"]));
    }
    described
}

/// Describes a blur, or a shadow with its numbers in the order of CSS. Only a shadow has a colour.
fn describe_effect(effect: &Value) -> String {
    let kind = lower_case(&effect["type"]);
    let blur = rounded(&effect["radius"]);
    let Some(colour) = effect.get("color") else { return format!("{kind} {blur}") };
    let x = rounded(&effect["offset"]["x"]);
    let y = rounded(&effect["offset"]["y"]);
    let spread = rounded(&effect["spread"]);
    let no_paint_opacity = Value::Null;
    format!("{kind} {x} {y} {blur} {spread} {}", hex_colour(colour, &no_paint_opacity))
}

/// Says which variant of its component an instance is, as in `Size="Large"`.
fn variants(node: &Value) -> Vec<String> {
    let Some(properties) = node["componentProperties"].as_object() else { return Vec::new() };
    properties
        .iter()
        .filter(|(_, property)| property["type"] == "VARIANT")
        .map(|(name, property)| format!("{}={}", name.escape_debug(), property["value"]))
        .collect()
}

/// Gives `#rrggbb`, or `#rrggbbaa` if the colour or its paint is translucent. Figma's channels run from 0 to 1.
fn hex_colour(colour: &Value, paint_opacity: &Value) -> String {
    let mut hex = "#".to_owned();
    for channel in ["r", "g", "b"] {
        hex += &hex_channel(colour[channel].as_f64().unwrap_or(0.0));
    }
    let alpha = colour["a"].as_f64().unwrap_or(1.0) * paint_opacity.as_f64().unwrap_or(1.0);
    if alpha < 1.0 {
        hex += &hex_channel(alpha);
    }
    hex
}

fn hex_channel(level: f64) -> String {
    format!("{:02x}", (level * 255.0).round() as u8)
}

/// Gives one of Figma's keywords in lower case, unless it is absent or the default.
fn keyword_unless_default(value: &Value, default: &str) -> Option<String> {
    let no_label = "";
    if value.is_null() || value == default { None } else { Some(labelled(no_label, value)) }
}

/// Gives `LABEL KEYWORD`, unless the alignment is absent or is `MIN`, Figma's word for the top or the left.
fn alignment(label: &str, value: &Value) -> Option<String> {
    if value.is_null() || value == "MIN" { None } else { Some(labelled(label, value)) }
}

/// Gives `LABEL NUMBER`, unless the number is absent or rounds to the default.
fn number_unless_default(label: &str, value: &Value, default: f64) -> Option<String> {
    if value.is_null() || rounded(value) == default { None } else { Some(labelled(label, value)) }
}

fn labelled(label: &str, value: &Value) -> String {
    let value_text = if value.is_number() { rounded(value).to_string() } else { lower_case(value) };
    format!("{label} {value_text}").trim().to_owned()
}

fn lengths_unless_all_zero<'a>(values: impl IntoIterator<Item = &'a Value>) -> Option<String> {
    let lengths: Vec<_> = values.into_iter().map(rounded).collect();
    if lengths.iter().all(|length| *length == 0.0) {
        return None;
    }
    Some(lengths.iter().map(f64::to_string).collect::<Vec<_>>().join(" "))
}

/// Reads a number to two decimal places. Anything else is 0.
fn rounded(value: &Value) -> f64 {
    let hundredths = (value.as_f64().unwrap_or(0.0) * 100.0).round();
    // Adding zero turns -0 into 0.
    hundredths / 100.0 + 0.0
}

fn rounded_difference(value: &Value, subtracted: &Value) -> f64 {
    rounded(&Value::from(rounded(value) - rounded(subtracted)))
}

/// Reads a string in lower case. Anything else is empty.
pub(super) fn lower_case(value: &Value) -> String {
    value.as_str().unwrap_or("").to_lowercase()
}

/// Reads a list. Anything else is empty.
pub(super) fn items(list: &Value) -> &[Value] {
    list.as_array().map(Vec::as_slice).unwrap_or_default()
}

/// Whether a layer, a paint or an effect is shown. Figma leaves `visible` out when it is true.
pub(super) fn is_visible(item: &Value) -> bool {
    item["visible"] != false
}
