# shellcheck shell=bash
# A Python shop: `pytest` passing, failing, and stopped by an import error.
unpack <<'EOF'
--- pyproject.toml
[tool.pytest.ini_options]
testpaths = ["tests"]
pythonpath = ["."]
timeout = 2
--- shop/__init__.py
--- shop/prices.py
from warnings import warn


def discount(cents: int, percent: int) -> int:
    return cents - cents * percent // 100


def gross(cents: int) -> int:
    warn("gross() is deprecated, use tax.add_vat()", DeprecationWarning, stacklevel=2)
    return cents * 119 // 100
--- shop/cart.py
from dataclasses import dataclass, field

from shop.prices import discount


@dataclass
class Cart:
    lines: dict[str, int] = field(default_factory=dict)

    def total(self, coupon: int = 0) -> int:
        return discount(sum(self.lines.values()), coupon)
--- shop/shipping.py
def cost(cents: int) -> int:
    return 0 if cents >= 5000 else 490
--- shop/invoices.py
from shop.cart import Cart
from shop.shipping import cost


def summary(cart: Cart, number: int) -> dict[str, object]:
    return {
        "number": f"INV-{number:05}",
        "currency": "EUR",
        "skus": sorted(cart.lines),
        "shipping": cost(cart.total()),
        "total": cart.total(),
    }
--- shop/catalog.py
import json
import logging

log = logging.getLogger(__name__)


def parse_row(row: str) -> tuple[str, int]:
    product = json.loads(row)
    return product["sku"], product["cents"]


def import_feed(feed: str) -> dict[str, int]:
    rows = feed.splitlines()
    log.warning("feed has no checksum, importing %d rows anyway", len(rows))
    return dict(parse_row(row) for row in rows if row)
--- shop/stock.py
class OutOfStock(Exception):
    pass


def reserve(levels: dict[str, int], sku: str) -> None:
    try:
        levels[sku.upper()] -= 1
    except KeyError as error:
        raise OutOfStock(f"{sku} is not stocked in any warehouse") from error
--- shop/payments.py
import time


def wait_for_capture(states: list[str]) -> str:
    for attempt, state in enumerate(states):
        print(f"poll {attempt}: {state}")
        if state == "captured":
            return state
        time.sleep(0.01)
    return "failed"
--- tests/test_cart.py
from shop.cart import Cart


def test_total_with_coupon() -> None:
    cart = Cart({"MUG-1": 4500, "LAMP-3": 4500})
    assert cart.total(coupon=10) == 8100
--- tests/test_invoices.py
from shop.cart import Cart
from shop.invoices import summary


def test_summary_of_a_small_order() -> None:
    assert summary(Cart({"TEA-7": 450, "MUG-1": 900}), 42) == {
        "number": "INV-00042",
        "currency": "EUR",
        "skus": ["MUG-1", "TEA-7"],
        "shipping": 490,
        "total": 1350,
    }
--- tests/test_catalog.py
from shop.catalog import import_feed


def test_imports_a_feed_with_blank_lines() -> None:
    feed = '{"sku": "MUG-1", "cents": 900}\n\n{"sku": "TEA-7", "cents": 450}'
    assert import_feed(feed) == {"MUG-1": 900, "TEA-7": 450}
--- tests/test_stock.py
import pytest

from shop.stock import reserve


@pytest.fixture
def levels() -> dict[str, int]:
    return {"MUG-1": 3, "TEA-7": 40}


def test_sku_is_case_insensitive(levels: dict[str, int]) -> None:
    reserve(levels, "mug-1")
    assert levels["MUG-1"] == 2
--- tests/test_shipping.py
import pytest

from shop.shipping import cost


@pytest.mark.parametrize("cents", [5000, 5001, 7500, 100000])
def test_free_from_fifty_euros(cents: int) -> None:
    assert cost(cents) == 0, f"an order of {cents} cents must ship free"


@pytest.mark.skip(reason="needs the carrier's sandbox")
def test_prints_a_label() -> None: ...
--- tests/test_payments.py
from shop.payments import wait_for_capture


def test_waits_for_a_slow_capture() -> None:
    assert wait_for_capture(["created", "pending", "pending", "captured"]) == "captured"
--- tests/test_tax.py
from shop.prices import gross


def test_gross_price() -> None:
    assert gross(1000) == 1190
EOF

for module in ${modules:?}; do
  n=0
  {
    printf '\n\nimport logging\n\nfrom shop.prices import discount\n'
    while read -r name; do
      n=$((n + 1))
      message=$(log_message "$module" $n)
      printf '\n\ndef test_%s() -> None:\n' "${name// /_}"
      [ -z "$message" ] || echo "    logging.getLogger('shop.$module').warning('$message')"
      echo "    assert discount($n, 0) == $n"
    done < <(test_names "$module")
  } >>"tests/test_$module.py"
done

python3 -m venv .venv
.venv/bin/pip install --quiet pytest==8.4.2 pytest-timeout==2.4.0
record pytest-passing .venv/bin/pytest
record pytest-verbose-passing .venv/bin/pytest -v

edit shop/prices.py 'percent // 100' 'percent // 1000'
edit shop/invoices.py '{number:05}' '{number}'
edit shop/invoices.py 'sorted(cart.lines)' 'list(cart.lines)'
edit shop/catalog.py ' if row)' ')'
edit shop/stock.py 'sku.upper()' 'sku'
edit shop/shipping.py '>= 5000' '> 5000'
edit shop/payments.py 'sleep(0.01)' 'sleep(2**attempt * 0.5)'
record pytest-failing .venv/bin/pytest
record pytest-verbose-failing .venv/bin/pytest -v

edit shop/shipping.py 'def cost' 'def quote'
record pytest-collection-error .venv/bin/pytest
