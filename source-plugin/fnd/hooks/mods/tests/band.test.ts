import { expect, test } from 'claude-code/testing'
import type { FoundElement } from 'claude-code/testing'

import { MINUTE, bandProps, bandText, command, mountBand, paneLines, start } from './world'
import type { World } from './world'

const LEAD: string = 'cache 42m │ opus-5-6 │ ctx 47% │'
const RATES: string = '5h 61% · 7d 34% │'
const DIGEST: string = 'SHOP-142 1/4 ▶ Preview theme │'
const ROWS: [number, string][] = [
  [170, `${LEAD} ${RATES} cost $12.40 │ ${DIGEST} [ Compact ]  [ Clear ]  [ Progress ]  [ Log ]`],
  [140, `${LEAD} ${RATES} cost $12.40 │ ${DIGEST} [ Compact ]  [ Clear ]  [ Progress ]`],
  [130, `${LEAD} ${RATES} cost $12.40 │ ${DIGEST} [ Compact ]  [ Progress ]`],
  [120, `${LEAD} ${RATES} cost $12.40 │ [ Compact ]  [ Progress ]`],
  [90, `${LEAD} ${RATES} [ Compact ]  [ Progress ]`],
  [75, `${LEAD} 5h 61% │ [ Compact ]  [ Progress ]`],
  [65, `${LEAD} [ Compact ]  [ Progress ]`],
  [60, 'cache 42m │ ctx 47% │ [ Compact ]  [ Progress ]'],
  [20, 'cache 42m │ ctx 47% │ [ Compact ]'],
]

for (const [columns, row] of ROWS) {
  test(`the band at ${columns} columns`, async ($, on) => {
    await start($, on)
    expect(await bandText($, columns)).toBe(row)
  })
}

test('the fullest rate window stays, wherever it stands', async ($, on) => {
  const world: World = await start($, on)
  world.usage.rateLimits.push({ kind: 'spend_limit', percentUsed: 104 })
  expect(await bandText($, 75)).toBe(`${LEAD} $ >100% │ [ Compact ]  [ Progress ]`)
})

test('wide characters count as two cells', async ($, on) => {
  await start($, on, ({ answer }: World): void => {
    answer.workspace = { id: '買い物かごの引き出しを作り直す作業', branch: null, rows: null, notes: [] }
  })
  expect(await bandText($, 120)).not.toContain('買')
})

test('the cost is left out unless switched on', async ($, on) => {
  await start($, on, ({ answer }: World): void => void (answer.switches.cost = false))
  expect(await bandText($)).not.toContain('cost')
})

test('the cache counts down, warns and goes cold', async ($, on) => {
  const world: World = await start($, on)
  const band = await mountBand($)
  const steps = [[35, '7m', 'warning'], [41.5, '<1m', 'error'], [42, 'cold', undefined]] as const
  for (const [minute, value, color] of steps) {
    await world.clock.set(minute * MINUTE)
    const drawn: FoundElement | undefined = await band.find({ type: 'Text', text: new RegExp(`^${value}$`) })
    expect([drawn?.text, drawn?.props.color]).toEqual([value, color])
  }
})

test('cacheTtl replaces the reported lifetime', { options: { cacheTtl: '1h' } }, async ($, on) => {
  const world: World = await start($, on)
  world.usage.promptCache = { isWarm: true, ttl: '5m', expiresAt: 4 * MINUTE, recacheTokens: 1 }
  expect(await bandText($)).toContain('cache 59m')
})

test('statusBand off leaves the panes', { options: { statusBand: false } }, async ($, on) => {
  const world: World = await start($, on)
  expect(await (await mountBand($)).find({ type: 'Button' })).toBeUndefined()
  await command($, 'fnd-log')
  expect(world.panes).toHaveLength(1)
})

test('a model switch makes the cache cold until the next response', async ($, on) => {
  on('classic.PostModelSwitch', () => ({}))
  const world: World = await start($, on)
  await $.classic.PostModelSwitch({
    from_model: 'a', to_model: 'b', requested_model: 'b', source: 'command', context_tokens: 1,
    prompt_cache_warm: true, cache_ttl: '1h', estimated_cache_write_usd: 0, pricing: 'default',
  })
  expect(await bandText($)).toContain('cache cold')
  world.usage.promptCache = { isWarm: true, ttl: '1h', expiresAt: 60 * MINUTE, recacheTokens: 1 }
  expect(await bandText($)).toContain('cache 60m')
})

test('the letters show only while the band has the keyboard', async ($, on) => {
  await start($, on)
  for (const isFocused of [false, true]) {
    const band = await mountBand($, 170, { isFocused })
    const buttons: FoundElement[] = await band.findAll({ type: 'Button' })
    expect(buttons.map(({ props }: FoundElement): unknown => props.hotkey)).toEqual(['c', 'x', 'p', 'l'])
    expect(buttons[0]?.props.plain === true).toBe(isFocused)
    await band.unmount()
  }
})

test('the desktop drops nothing and has no hotkeys', async ($, on) => {
  await start($, on)
  const band = await $.ui.mount({ plugin: 'fnd', surface: 'desktop', component: 'AbovePrompt', props: bandProps(40) })
  expect(await band.find({ type: 'Text', text: /📋 SHOP-142/ })).toBeDefined()
  expect((await band.find({ key: 'Log' }))?.props).not.toHaveProperty('hotkey')
})

test('Compact acts only between turns, and the band shows what is left', async ($, on) => {
  on('session.compact', () => ({
    messages: [{ role: 'user', text: 'summary', toolUses: [] }], tokensBefore: 94_000, tokensAfter: 6000,
  }))
  const world: World = await start($, on)
  for (const isWorking of [true, false]) {
    const band = await mountBand($, 170, { isWorking })
    await band.press({ key: 'Compact' })
    await band.unmount()
  }
  expect(world.toasts).toEqual(['A turn is running; press Compact when it has ended', 'compacted 94,000 → 6,000 tokens'])
  expect((await paneLines($, 'fnd-log')).slice(2)).toEqual(['compact    plugin 94,000 → 6,000 tokens'])
  world.usage.context = { window: 200_000 }
  world.usage.promptCache = { isWarm: true, ttl: '1h', expiresAt: 60 * MINUTE }
  expect(await bandText($)).toContain('cache cold │ opus-5-6 │ ctx 3%')
})

for (const [answer, clears] of [['Yes', 1], ['No', 0], [null, 0]] as const) {
  test(`Clear, answered ${answer ?? 'with Esc'}`, async ($, on) => {
    let cleared: number = 0
    on('command.run', { command: 'clear' }, () => ({ text: String((cleared += 1)) }))
    on('tool.call', { tool: 'AskUserQuestion' }, (_, { questions }) =>
      answer ? { result: { questions, answers: { 'Clear the conversation?': answer } } } : { deny: 'dismissed' },
    )
    await start($, on)
    await (await mountBand($)).press({ key: 'Clear' })
    expect(cleared).toBe(clears)
  })
}

test('a rate window toasts once each time it reaches 90%', async ($, on) => {
  const world: World = await start($, on)
  for (const percentUsed of [89, 91, 95, 10, 90]) {
    const rateLimits = [{ kind: 'five_hour', percentUsed, resetsAt: new Date(65 * MINUTE).toISOString() }]
    await $.session.measure({ context: world.usage.context, rateLimits, changed: ['rateLimits'] })
  }
  expect(world.toasts).toEqual(['5h window: 91% used, resets in 1h 05m', '5h window: 90% used, resets in 1h 05m'])
})
