//! Applies what a branch has changed in a template to the copy that a theme holds, and keeps the rest of that copy.

use serde_json::{Map, Value};

use super::json::items;

/// The keys whose lists give the order of sections or blocks, by their ids.
const ORDER_KEYS: [&str; 2] = ["order", "block_order"];

/// `ours` is the branch's value, `theirs` the theme's, and `base` the value where the branch began, if it had one. Where
/// both sides have changed one setting, the branch's value counts.
pub(crate) fn merge(base: Option<&Value>, ours: &Value, theirs: &Value) -> Value {
    if base == Some(ours) {
        return theirs.clone();
    }
    match (ours, theirs) {
        (Value::Object(ours), Value::Object(theirs)) => {
            merge_objects(base.unwrap_or(&Value::Null), ours, theirs).into()
        }
        _ => ours.clone(),
    }
}

fn merge_objects(base: &Value, ours: &Map<String, Value>, theirs: &Map<String, Value>) -> Map<String, Value> {
    let mut merged = theirs.clone();
    merged.retain(|key, _| ours.contains_key(key) || base.get(key).is_none());
    for (key, our_value) in ours {
        let value = match theirs.get(key) {
            Some(their_order) if ORDER_KEYS.contains(&key.as_str()) => {
                merge_orders(items(&base[key]), items(our_value), items(their_order)).into()
            }
            Some(their_value) => merge(base.get(key), our_value, their_value),
            // A section or block that was removed in the editor stays removed, since its place in the order is gone.
            None if base[key].is_object() || base.get(key) == Some(our_value) => continue,
            None => our_value.clone(),
        };
        merged.insert(key.clone(), value);
    }
    merged
}

fn merge_orders(base: &[Value], ours: &[Value], theirs: &[Value]) -> Vec<Value> {
    let mut merged = theirs.to_vec();
    merged.retain(|id| ours.contains(id) || !base.contains(id));
    let kept_in_base_order = base.iter().filter(|id| ours.contains(id));
    let is_reordered = !kept_in_base_order.eq(ours.iter().filter(|id| base.contains(id)));
    if is_reordered {
        put_in_order(&mut merged, ours);
    }
    // A new id goes after the nearest one that stands before it on the branch.
    let mut next_place = 0;
    for id in ours {
        if let Some(place) = merged.iter().position(|other| other == id) {
            next_place = place + 1;
        } else if !base.contains(id) {
            merged.insert(next_place, id.clone());
            next_place += 1;
        }
    }
    merged
}

/// Gives the ids that are in `wanted` its order, and leaves the others where they are.
fn put_in_order(ids: &mut [Value], wanted: &[Value]) {
    let in_order: Vec<_> = wanted.iter().filter(|id| ids.contains(id)).cloned().collect();
    let places = ids.iter_mut().filter(|id| wanted.contains(id));
    for (place, id) in places.zip(in_order) {
        *place = id;
    }
}
