# shellcheck shell=bash
# A TypeScript shop: `vitest run` passing and failing.
unpack <<'EOF'
--- package.json
{ "name": "shop", "version": "1.8.0", "private": true, "type": "module" }
--- src/prices.ts
export function discount(cents: number, percent: number): number {
  return cents - Math.round((cents * percent) / 100);
}
--- src/cart.ts
import { discount } from './prices';

export type Line = { sku: string; cents: number; quantity: number };

export function total(lines: Line[], coupon = 0): number {
  return discount(lines.reduce((sum, line) => sum + line.cents * line.quantity, 0), coupon);
}
--- src/shipping.ts
export const cost = (cents: number): number => (cents >= 5000 ? 0 : 490);
--- src/invoices.ts
import { type Line, total } from './cart';
import { cost } from './shipping';

export function invoice(lines: Line[], serial: number) {
  return {
    number: `INV-${String(serial).padStart(5, '0')}`,
    currency: 'EUR',
    lines: lines.map((line) => ({ sku: line.sku, amount: line.cents * line.quantity })),
    shipping: cost(total(lines)),
  };
}
--- src/catalog.ts
import { z } from 'zod';

const Product = z.object({ sku: z.string(), cents: z.coerce.number() });

function parseRow(row: string) {
  const [sku, cents] = row.split(';');
  return Product.parse({ sku, cents });
}

export function importFeed(feed: string) {
  console.warn('feed has no checksum, importing anyway');
  return feed.split('\n').map((row) => parseRow(row));
}
--- src/customers.ts
export type Customer = { name: string; address?: { country: string } };

export function country(customer: Customer): string {
  return customer.address?.country ?? 'DE';
}
--- src/tax.ts
import { type Customer, country } from './customers';

export function rate(customer: Customer): number {
  return country(customer) === 'DE' ? 19 : 0;
}
--- src/payments.ts
export function capture(cents: number): Promise<string> {
  return new Promise((resolve) => {
    if (cents === 0) return resolve('skipped');
    setTimeout(() => resolve('captured'), 20);
  });
}
--- src/ratings.ts
export const stars = (rating: number): string => '*'.repeat(rating);
--- src/reviews.ts
import { stars } from './ratings';

export const headline = (rating: number, title: string): string => `${stars(rating)} ${title}`;
--- tests/cart.test.ts
import { describe, expect, it } from 'vitest';
import { total } from '../src/cart';

it('takes a coupon off the total', () => {
  expect(total([{ sku: 'MUG-1', cents: 4500, quantity: 2 }], 10)).toBe(8100);
});
--- tests/invoices.test.ts
import { describe, expect, it } from 'vitest';
import { invoice } from '../src/invoices';

it('summarises a small order', () => {
  const lines = [{ sku: 'MUG-1', cents: 900, quantity: 1 }, { sku: 'TEA-7', cents: 450, quantity: 3 }];
  expect(invoice(lines, 42)).toEqual({
    number: 'INV-00042',
    currency: 'EUR',
    lines: [{ sku: 'MUG-1', amount: 900 }, { sku: 'TEA-7', amount: 1350 }],
    shipping: 490,
  });
});
--- tests/catalog.test.ts
import { describe, expect, it } from 'vitest';
import { importFeed } from '../src/catalog';

it('imports the supplier feed', () => {
  expect(importFeed('MUG-1;900\nTEA-7;450')).toHaveLength(2);
});
--- tests/tax.test.ts
import { describe, expect, it } from 'vitest';
import { rate } from '../src/tax';

it('uses the home rate for a guest', () => {
  expect(rate({ name: 'Guest' })).toBe(19);
});
--- tests/shipping.test.ts
import { describe, expect, it } from 'vitest';
import { cost } from '../src/shipping';

it.each([5000, 5001, 7500])('ships %i cents for free', (cents) => {
  expect(cost(cents), 'orders from 50.00 must ship free').toBe(0);
});

it.skip('prints a label in the carrier sandbox', () => {});
--- tests/payments.test.ts
import { describe, expect, it } from 'vitest';
import { capture } from '../src/payments';

it('skips the gateway for a free order', async () => {
  await expect(capture(0)).resolves.toBe('skipped');
});
--- tests/reviews.test.ts
import { describe, expect, it } from 'vitest';
import { headline } from '../src/reviews';

it('starts the headline with stars', () => {
  expect(headline(3, 'Fine')).toBe('*** Fine');
});
EOF

for module in ${modules:?}; do
  file=tests/$module.test.ts
  [ -f "$file" ] || echo "import { describe, expect, it } from 'vitest';" >"$file"
  n=0
  {
    printf "\nimport { discount } from '../src/prices';\n\ndescribe('%s', () => {\n" "$module"
    while read -r name; do
      n=$((n + 1))
      message=$(log_message "$module" $n)
      echo "  it('$name', () => {"
      [ -z "$message" ] || echo "    console.log('[$module] $message');"
      echo "    expect(discount($n, 0)).toBe($n); });"
    done < <(test_names "$module")
    echo '});'
  } >>"$file"
done

npm install --silent --no-audit --save-exact vitest@4.1.12 vite@7.3.8 zod@3.25.76
record vitest-passing npx vitest run
record vitest-verbose-passing npx vitest run --reporter=verbose
record vitest-no-color-passing env NO_COLOR=1 npx vitest run

edit src/prices.ts '/ 100' '/ 1000'
edit src/invoices.ts 'line.cents * line.quantity' 'line.cents'
edit src/invoices.ts 'padStart(5' 'padStart(4'
edit src/catalog.ts 'z.coerce.number' 'z.number'
edit src/customers.ts 'address?.country' 'address!.country'
edit src/shipping.ts '>= 5000' '> 5000'
edit src/payments.ts "return resolve('skipped')" 'return'
mv src/ratings.ts src/stars.ts
record vitest-failing npx vitest run
record vitest-verbose-failing npx vitest run --reporter=verbose
record vitest-no-color-failing env NO_COLOR=1 npx vitest run
# Since 4.1, Vitest prints less when the environment says that an agent runs it.
record vitest-agent-failing env AI_AGENT=1 npx vitest run
