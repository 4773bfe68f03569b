# shellcheck shell=bash
# What the sample projects share. The caller sets $out, the folder for the recordings.
mkdir -p "${out:?}"
temp=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$temp"' EXIT

# Each of these changes what a tool prints, or where it builds.
unset AI_AGENT CARGO_TARGET_DIR CARGO_TERM_COLOR CI CLAUDECODE COLUMNS FORCE_COLOR NO_COLOR PYTHONUNBUFFERED RUST_BACKTRACE RUST_LOG
export TERM=xterm npm_config_update_notifier=false npm_config_cache=$temp/home/.npm
registry=$(npm config get registry | sed -E 's#^https?://([^/]*@)?([^/]*).*#\2#')

# new_project NAME: enters an empty folder, which the recordings call /home/dev/shop.
new_project() {
  project=$temp/$1/shop
  mkdir -p "$project"
  cd "$project" || exit
}

# unpack: writes the files given on stdin, each of which starts with a line "--- PATH".
unpack() {
  local line file
  while IFS= read -r line; do
    if [[ $line == '--- '* ]]; then
      file=${line#--- }
      mkdir -p "$(dirname "$file")"
      : >"$file"
    else
      printf '%s\n' "$line" >>"$file"
    fi
  done
}

# edit FILE OLD NEW: replaces a literal text, which must be there.
edit() {
  local text
  text=$(<"$1")
  [[ $text == *"$2"* ]] || { echo "$1 does not contain: $2" >&2 && exit 1; }
  printf '%s\n' "${text//"$2"/"$3"}" >"$1"
}

# record NAME COMMAND...: runs it as an agent's shell tool does, with no terminal and one pipe for both streams.
record() {
  local file=$1.txt status=0
  shift
  "$@" </dev/null 2>&1 | cat >"$temp/raw" || status=$?
  sed -e "s#$project#/home/dev/shop#g" -e "s#$temp/home#/home/dev#g" -e "s#$temp#/home/dev/tmp#g" \
    -e "s#$HOME/#/home/dev/#g" -e "s#$registry#registry.example.com#g" "$temp/raw" >"$out/$file"
  echo "$file $status" >>"$temp/statuses"
  echo "$file: status $status, $(wc -c <"$out/$file") bytes"
}

# A test that passes shows only its name and its logs, so most of each suite is one body under these names.
# A line is "module: behaviour: situation, situation, ...".
suite='
addresses: accepts a postcode: from germany, from the uk, with a space, in lower case, with leading zeros, from ireland
addresses: rejects an address: without a street, without a country, with an overlong name, that is a po box
addresses: formats the label: for a company, with a second line, for japan, with umlauts, for a pickup point
cart: adds a line: to an empty cart, for a new sku, with a gift note, for a bundle, from the wishlist, after login
cart: merges lines: with the same sku, from a guest session, up to the stock limit, across devices
cart: removes a line: at quantity zero, when the product is withdrawn, with its add ons, on request
cart: expires: after thirty days, after checkout, when the currency changes
catalog: lists products: by name, by price, newest first, in a category, on the last page, without drafts, on sale
catalog: builds a slug: from ascii, from accents, from emoji, that is unique, of at most sixty characters
catalog: picks a variant: by size, by colour, by default, when one is sold out, from the url
coupons: applies a code: once per customer, in any case, on the last valid day, above the minimum, to one category
coupons: refuses a code: that expired, that is unknown, that is used up, on gift cards, with another code, for staff
customers: registers: with an email, with a plus address, from a guest order, with marketing consent, by invitation
customers: locks the account: after five bad passwords, on a chargeback, at the request of support
customers: exports data: as json, with orders, without card numbers, for a deleted account
emails: sends a confirmation: after payment, in the language of the order, with the invoice attached, only once
emails: skips the newsletter: without consent, after a bounce, for test accounts
invoices: numbers invoices: without gaps, per year, per country, under concurrent orders
invoices: shows: the vat id, net and gross, the billing address, a reverse charge note, the due date, each discount
invoices: issues a credit note: for a full refund, for one line, for shipping only
orders: moves to paid: on capture, on a bank transfer, when a gift card covers it, after manual review
orders: can be cancelled: before picking, by support, when payment times out, in part
orders: keeps history: of status changes, of address edits, of notes, in order, with the acting user
payments: captures: a card, a wallet, a direct debit, in two parts, after a challenge, in yen
payments: retries: on a gateway timeout, on a rate limit, with the same idempotency key, at most three times
payments: verifies a webhook: with the current secret, with the previous secret, within the time window
prices: rounds: half up, to five rappen, negative amounts, per line, zero, very large totals
prices: converts: euros to dollars, euros to yen, at the rate of the order date, back without drift
prices: uses the tier price: at ten units, at a hundred units, for wholesale accounts, when below the sale price
prices: formats an amount: in german, in english, without decimals, with a thousands separator, as free
returns: accepts a return: within thirty days, of a damaged item, of a gift, without the box, in a store
returns: refunds: to the original card, as store credit, less the return fee, the share of a coupon
reviews: publishes a review: from a buyer, after moderation, with photos, without a text
reviews: averages ratings: over variants, to one decimal, without hidden reviews, of a new product
search: finds a product: by sku, by prefix, with a typo, by synonym, by brand, in plural, by barcode
search: filters: by price range, by availability, by two tags, by rating, down to nothing
search: ranks: exact matches first, sold out items last, titles over descriptions
shipping: quotes a parcel: at home, within the eu, overseas, to an island, by volume, for express, over thirty kilos
shipping: is free: above the threshold, for members, for downloads, on pickup
shipping: estimates delivery: before the cutoff, on a friday, over a holiday, for a preorder
stock: reserves units: in the nearest warehouse, across warehouses, for each part of a bundle, down to zero
stock: releases a reservation: on cancel, after fifteen minutes, when payment fails
stock: reorders: below the minimum, in whole cases, from the cheapest supplier
tax: charges: the standard rate, the reduced rate on books, nothing on exports, by destination, on shipping
tax: validates a vat id: from france, from spain, with spaces, from the cache, when the service is down
'
# shellcheck disable=SC2034 # Read by the files that source this one.
modules=$(cut -d: -f1 <<<"$suite" | uniq)

# test_names MODULE: one name a line, in words.
test_names() {
  awk -F': ' -v module="$1" '$1 == module { n = split($3, situations, ", "); for (i = 1; i <= n; i++) print $2, situations[i] }' <<<"$suite"
}

# log_message MODULE N: what the Nth test of the module logs. Most modules log nothing.
log_message() {
  case $1 in
  emails) echo "queued message $((7300 + $2 * 3)) for customer$2@example.com" ;;
  payments) echo "POST /v1/charges amount=$(($2 * 1249)) attempt=$(($2 % 3 + 1))" ;;
  stock) echo "MUG-$((100 + $2 * 7)) is low: $(($2 % 4)) left" ;;
  esac
}
