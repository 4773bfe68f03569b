# shellcheck shell=bash
# A Rust shop: `cargo test` passing, failing, and failing to compile.
unpack <<'EOF'
--- Cargo.toml
[package]
name = "shop"
version = "0.4.2"
edition = "2021"

[dependencies]
anyhow = "=1.0.100"
log = "=0.4.28"
serde_json = "=1.0.145"

[dev-dependencies]
env_logger = { version = "=0.11.8", default-features = false }
pretty_assertions = "=1.4.1"
--- src/cart.rs
use crate::prices;
use std::collections::HashMap;

#[derive(Debug, Clone, PartialEq)]
pub struct Line {
    pub sku: String,
    pub cents: u32,
    pub quantity: u32,
}

#[derive(Debug, Default)]
pub struct Cart {
    pub lines: Vec<Line>,
}

impl Cart {
    /// ```
    /// assert_eq!(shop::cart::Cart::default().with("MUG-1", 900, 2).total(0), 1800);
    /// ```
    pub fn with(mut self, sku: &str, cents: u32, quantity: u32) -> Self {
        match self.lines.iter_mut().find(|line| line.sku == sku) {
            Some(line) => line.quantity += quantity,
            None => self.lines.push(Line { sku: sku.into(), cents, quantity }),
        }
        self
    }

    pub fn total(&self, coupon: u32) -> u32 {
        let sum = self.lines.iter().map(|line| line.cents * line.quantity).sum();
        prices::discount(sum, coupon)
    }
}

#[test]
fn total_with_coupon() {
    assert_eq!(Cart::default().with("MUG-1", 4500, 2).total(10), 8100);
}

#[test]
fn same_sku_twice_is_one_line() {
    let cart = Cart::default().with("MUG-1", 900, 1).with("TEA-7", 450, 1).with("MUG-1", 900, 2);
    let expected = Cart::default().with("MUG-1", 900, 3).with("TEA-7", 450, 1);
    pretty_assertions::assert_eq!(cart.lines, expected.lines);
}
--- src/prices.rs
pub fn discount(cents: u32, percent: u32) -> u32 {
    cents - cents * percent / 100
}

fn round_to_five(cents: u32) -> u32 {
    (cents + 2) / 5 * 5
}
--- src/stock.rs
pub fn take(on_hand: u32, wanted: u32) -> u32 {
    on_hand.saturating_sub(wanted)
}
--- src/orders.rs
use crate::{cart::Cart, stock};

pub fn left_after(cart: &Cart, on_hand: u32) -> Vec<u32> {
    cart.lines.iter().map(|line| stock::take(on_hand, line.quantity)).collect()
}

#[test]
fn backorder_leaves_no_stock() {
    let cart = Cart::default().with("LAMP-3", 5900, 4);
    assert_eq!(left_after(&cart, 3), [0]);
}
--- src/catalog.rs
use anyhow::{Context, Result};

const FEED: &str = r#"{"sku": "MUG-1", "cents": 900}"#;

pub fn price_from_feed() -> Result<u64> {
    let product: serde_json::Value = serde_json::from_str(FEED).context("reading the supplier feed")?;
    product["cents"].as_u64().context("the feed has no price")
}

#[test]
fn imports_the_supplier_feed() {
    assert_eq!(price_from_feed().unwrap(), 900);
}
--- src/shipping.rs
pub fn cost(cents: u32, country: &str) -> u32 {
    if cents >= 5000 { 0 } else { 490 }
}

#[test]
fn free_at_exactly_fifty_euros() {
    let cost = cost(5000, "DE");
    println!("quote for DE: {cost}");
    assert!(cost == 0, "an order of 50.00 must ship free, but was charged {cost} cents");
}
--- src/payments.rs
use std::{sync::mpsc, thread, time::Duration};

pub fn capture(cents: u32) -> mpsc::Receiver<u32> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        thread::sleep(Duration::from_millis(5));
        sender.send(cents);
    });
    receiver
}

#[test]
fn gateway_answers_in_time() {
    capture(1999).recv_timeout(Duration::from_millis(500)).expect("no answer from the gateway");
}
--- tests/checkout.rs
use shop::{cart::Cart, shipping};

#[test]
fn guest_pays_for_shipping() {
    assert_eq!(shipping::cost(Cart::default().with("TEA-7", 450, 2).total(0), "DE"), 490);
}

#[test]
fn large_order_ships_free() {
    assert_eq!(shipping::cost(Cart::default().with("LAMP-3", 5900, 2).total(0), "FR"), 0);
}
EOF

for module in ${modules:?}; do
  echo "pub mod $module;" >>src/lib.rs
  n=0
  {
    printf '\n#[cfg(test)]\nmod tests {\n'
    while read -r name; do
      n=$((n + 1))
      message=$(log_message "$module" $n)
      echo "    #[test] fn ${name// /_}() {"
      [ -z "$message" ] || echo "        let _ = env_logger::builder().parse_filters(\"info\").try_init(); log::info!(\"$message\");"
      echo "        assert_eq!(crate::prices::discount($n, 0), $n); }"
    done < <(test_names "$module")
    echo '}'
  } >>"src/$module.rs"
done

cargo fetch --quiet
record cargo-test-passing cargo test

edit src/prices.rs 'percent / 100' 'percent / 1000'
edit src/cart.rs 'line.quantity += quantity' 'line.quantity = quantity'
edit src/stock.rs 'on_hand.saturating_sub(wanted)' 'on_hand - wanted'
edit src/catalog.rs '900}' '900,}'
edit src/shipping.rs '>= 5000' '> 5000'
edit src/payments.rs 'from_millis(5)' 'from_secs(5)'
record cargo-test-failing cargo test
record cargo-test-backtrace env RUST_BACKTRACE=1 cargo test

# A refactor, half done.
edit src/cart.rs 'pub quantity: u32' 'pub count: u32'
edit src/cart.rs 'coupon: u32' 'coupon: Option<u32>'
edit src/cart.rs 'Debug, Clone, PartialEq' 'Debug, Clone'
edit src/catalog.rs '{Context, Result}' 'Result'
record cargo-test-compile-error cargo test
