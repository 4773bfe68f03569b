# shellcheck shell=bash
# A TypeScript shop: `eslint` as its config gets stricter, and `tsc` before and after a refactor.
unpack <<'EOF'
--- package.json
{ "name": "shop", "version": "1.8.0", "private": true, "type": "module" }
--- tsconfig.json
{
  "compilerOptions": { "strict": true, "target": "ES2022", "module": "ESNext", "moduleResolution": "bundler", "skipLibCheck": true },
  "include": ["src"]
}
--- eslint.config.js
import js from '@eslint/js';
import ts from 'typescript-eslint';

export default [
  { ignores: ['eslint.config.js'] },
  ts.configs.base,
  { files: ['**/*.ts'], languageOptions: { parserOptions: { projectService: true } } },
  // presets
  // rules
];
--- src/types.ts
export interface Product { id: string; name: string; price: number; tags: string[] }
export interface Line { product: Product; quantity: number }
export interface Customer { id: string; email: string; country: string }
export type Status = 'open' | 'paid' | 'shipped' | 'cancelled';
export interface Order { id: string; customer: Customer; lines: Line[]; status: Status }
--- src/lib/money.ts
export function format(cents: number): string {
  var euros = cents / 100;
  return euros.toFixed(2) + ' EUR';
}

export function parse(text: any) {
  return Math.round(parseFloat(text.replace(/[^0-9\.]/g, '')) * 100);
}
--- src/lib/http.ts
export async function request(path: string, body?: any): Promise<any> {
  console.log('request', path);
  const response = await fetch(path, { method: body ? 'POST' : 'GET', body: JSON.stringify(body) });
  if (response.status != 200) throw 'request failed: ' + response.status;
  return response.json();
}
--- src/cart/cart.ts
import { format } from '../lib/money';
import type { Customer, Line, Product } from '../types';

export function add(lines: Line[], product: Product) {
  let existing = lines.find((line) => line.product.id == product.id);
  if (existing) existing.quantity += 1;
  else lines.push({ product, quantity: 1 });
}

export function remove(lines: Line[], id: string) {
  return lines.filter((line) => line.product.id !== id);
}

export function total(lines: Line[]): number {
  return lines.reduce((sum, line) => sum + line.product.price * line.quantity, 0);
}

export const badge = (lines: Line[]) => `${lines.length} items, ${format(total(lines))}`;
--- src/cart/coupons.ts
import { request } from '../lib/http';
import type { Line } from '../types';

export async function saving(code: string, lines: Line[]) {
  const coupon = await request('/coupons/' + code);
  console.log('coupon', coupon);
  switch (coupon.kind) {
    case 'cheapest':
      const prices = lines.map((line) => line.product.price);
      return Math.min(...prices);
    case 'first':
      return lines[0].product.price;
    default:
      return coupon.cents;
  }
}
--- src/catalog/import.ts
import { parse } from '../lib/money';
import type { Product } from '../types';

export function fromFeed(rows: any[], supplier: string): Product[] {
  let products: Product[] = [];
  for (const row of rows) {
    try {
      products.push({ id: row.sku, name: row.title.trim(), price: parse(row.price), tags: [] });
    } catch (error) {
      console.warn('skipped a row', row.sku);
    }
  }
  return products;
}
--- src/catalog/search.ts
import { format } from '../lib/money';
import type { Product } from '../types';

export const byPrice = (a: Product, b: Product) => a.price - b.price;

export function search(products: Product[], query: string, filters: any) {
  let words = query.toLowerCase().split(' ');
  return products
    .filter((product) => product.name.includes(words[0]) || product.id.startsWith(query))
    .filter((product) => filters.max == null || product.price <= filters.max)
    .map((product) => `${product.name}: ${format(product.price)}`);
}
--- src/catalog/seed.ts
import type { Product } from '../types';

export const seed: Product[] = [
  { id: 'MUG-1', name: 'Mug', price: 900, tags: ['kitchen'] },
  { id: 'TEA-7', name: 'Green tea', price: 450, tags: ['food'] },
  { id: 'LAMP-3', name: 'Desk lamp', price: 5900, tags: ['office'] },
  { id: 'PEN-2', name: 'Fountain pen', price: 2400, tags: ['office', 'gift'] },
  { id: 'BAG-9', name: 'Tote bag', price: 1200, tags: [] },
];
--- src/orders/checkout.ts
import { total } from '../cart/cart';
import { sendReceipt } from '../emails/receipt';
import { request } from '../lib/http';
import { reserve } from '../stock/stock';
import type { Order } from '../types';

export async function checkout(order: Order, card: any) {
  order.lines.forEach(async (line) => await reserve(line.product.id, line.quantity));
  const charge = await request('/charges', { token: card.token, cents: total(order.lines) });
  console.log('charged', charge.id);
  order.status = charge.captured ? 'paid' : 'cancelled';
  sendReceipt(order);
  return charge.id;
}
--- src/orders/status.ts
import type { Order, Status } from '../types';

export const labels: Record<Status, string> = { open: 'Open', paid: 'Paid', shipped: 'On its way', cancelled: 'Cancelled' };

export const isClosed = (order: Order) => order.status == 'shipped' || order.status == 'cancelled';

export async function cancel(orders: Order[], id: string, reason: string) {
  orders.find((order) => order.id === id)!.status = 'cancelled';
}
--- src/orders/invoice.ts
import { total } from '../cart/cart';
import { format, parse } from '../lib/money';
import type { Order } from '../types';

const rates: Record<string, number> = { DE: 19, FR: 20, IE: 23 };

export function invoice(order: Order) {
  var rows = order.lines.map((line) => `${line.quantity} x ${line.product.name} ${format(line.product.price)}`);
  rows.push(`VAT ${format((total(order.lines) * rates[order.customer.country]) / 100)}`);
  rows.push(`Total ${format(total(order.lines))}`);
  return { to: order.customer.email.toLowerCase(), title: `Invoice for ${order.customer}`, rows };
}
--- src/emails/receipt.ts
import { request } from '../lib/http';
import { invoice } from '../orders/invoice';
import type { Order } from '../types';

async function send(to: string, text: string) {
  const result = await request('/mail', { to, text });
  if (!result.queued) console.error('mail was refused', result.reason);
}

export async function sendReceipt(order: Order) {
  if (order.customer.email.endsWith('.test')) return;
  await send(order.customer.email, invoice(order).rows.join('\n'));
}
--- src/stock/stock.ts
import { request } from '../lib/http';
import type { Product } from '../types';

const levels: Record<string, number> = {};

export async function reserve(id: string, quantity: number) {
  if (!levels.hasOwnProperty(id)) levels[id] = (await request('/stock/' + id)).onHand;
  levels[id] -= quantity;
  if (levels[id] < 3) request('/reorder', { id });
}

export const worth = (products: Product[]) => products.reduce((sum, p) => sum + p.price * levels[p.id], 0);
--- src/admin/reports.ts
import { total } from '../cart/cart';
import { format } from '../lib/money';
import type { Line, Order, Status } from '../types';

export function revenueByCountry(orders: Order[]) {
  let sums: any = {};
  for (const order of orders) {
    if (order.status == 'cancelled') continue;
    sums[order.customer.country] = (sums[order.customer.country] || 0) + total(order.lines);
  }
  console.table(sums);
  return Object.keys(sums).map((country) => country + ' ' + format(sums[country]));
}

export function domains(orders: Order[]): string[] {
  return orders.map((order) => order.customer.email.split('@')[1]);
}

export function watch(orders: Order[], onChange: Function) {
  try {
    onChange(orders[0].id);
  } catch (e) {}
}
EOF

npm install --silent --no-audit --save-exact typescript@5.9.3 eslint@9.39.1 @eslint/js@9.39.1 typescript-eslint@8.79.0
record tsc-passing npx tsc --noEmit
record tsc-pretty-passing npx tsc --noEmit --pretty
record eslint-clean npx eslint .

edit eslint.config.js '// rules' "{ rules: { 'no-console': 'warn', eqeqeq: 'warn', 'prefer-const': 'warn',
  '@typescript-eslint/no-explicit-any': 'warn', '@typescript-eslint/no-unused-vars': 'warn', '@typescript-eslint/no-non-null-assertion': 'warn' } },"
record eslint-warnings npx eslint .
edit eslint.config.js '// presets' 'js.configs.recommended, ...ts.configs.recommendedTypeChecked,'
record eslint-errors npx eslint .

# The types change, and their users have not caught up.
edit src/types.ts 'id: string; name: string; price: number' 'id: number; name: string; priceCents: number'
edit src/types.ts 'email: string' 'email?: string'
edit src/types.ts "'cancelled'" "'canceled'"
edit src/lib/money.ts 'format(cents: number)' 'format(cents: number, currency: string)'
edit src/lib/money.ts 'function parse' 'function parseCents'
edit tsconfig.json '"strict": true' '"strict": true, "noUncheckedIndexedAccess": true'
record tsc-failing npx tsc --noEmit
record tsc-pretty-failing npx tsc --noEmit --pretty
