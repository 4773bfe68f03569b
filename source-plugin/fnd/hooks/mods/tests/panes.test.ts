import type { UiPane } from 'claude-code'
import { expect, test } from 'claude-code/testing'

import type { Happening } from '../types'
import { bandText, command, mountBand, paneLines, start } from './world'
import type { World } from './world'

const shown = (world: World): string | undefined => world.panes.find((pane: UiPane): boolean => pane.isShown)?.id

test('the progress pane lists the checklist, and takes over from the digest', async ($, on) => {
  await start($, on)
  await command($, 'fnd-progress')
  expect(await paneLines($, 'fnd-progress')).toEqual([
    'SHOP-142 · cart · 1/4', '◌ Design', '✓ Plan', '▶ Preview theme', '☐ Steps to test', '- open: copy',
  ])
  expect(await bandText($)).not.toContain('SHOP-142')
})

test('the tick notices a workspace that has gone', async ($, on) => {
  const world: World = await start($, on)
  world.answer.workspace = null
  await world.clock.advance(30_000)
  expect(await paneLines($, 'fnd-progress')).toEqual(['no task workspace; /fnd:save-task-context makes one'])
  expect(await paneLines($, 'fnd-log')).toEqual(['session    start', 'workspace  SHOP-142', 'workspace  none'])
})

test('a pane behind a tab comes forward, and one in front closes', async ($, on) => {
  const world: World = await start($, on)
  await command($, 'fnd-log')
  await (await mountBand($)).press({ key: 'Progress' })
  expect(shown(world)).toBe('fnd-progress')
  await command($, 'fnd-log')
  expect(shown(world)).toBe('fnd-log')
  await command($, 'fnd-log')
  expect(world.panes.map((pane: UiPane): string => pane.id)).toEqual(['fnd-progress'])
})

test('a pin goes to fnd-hook until it is taken off', async ($, on) => {
  const world: World = await start($, on)
  expect((await command($, 'fnd-progress', 'SHOP-7')).text).toContain('no such folder')
  await world.clock.advance(30_000)
  await command($, 'fnd-progress', '-')
  expect(world.requests.map(({ pin }): unknown => pin)).toEqual([null, 'SHOP-7', 'SHOP-7', null])
  expect(shown(world)).toBe('fnd-progress')
})

test('a full log gives up savings first, and a short pane the oldest lines', async ($, on) => {
  const world: World = await start($, on)
  world.answer.events = Array.from({ length: 60 }, (_, at: number): Happening => ({ kind: 'slim', text: `${at}` }))
  await world.clock.advance(30_000)
  const lines: string[] = await paneLines($, 'fnd-log')
  expect(lines).toHaveLength(50)
  expect(lines.slice(0, 3)).toEqual(['session    start', 'workspace  SHOP-142', 'slim       12'])
  expect(await paneLines($, 'fnd-log', 3)).toEqual(['… 48 earlier', 'slim       58', 'slim       59'])
})

test('the switches silence the toasts and the log', async ($, on) => {
  const world: World = await start($, on, ({ answer }: World): void => {
    answer.switches = { cost: false, event_log: false, toast_ms: null }
    answer.events = [{ kind: 'slim', text: 'search: compressed' }]
  })
  expect(world.toasts).toEqual([])
  expect(await paneLines($, 'fnd-log')).toEqual(['FND_EVENT_LOG is off'])
})
