import type { PromptSubmitInput, ToolDescribeInput } from 'claude-code'
import { expect, test } from 'claude-code/testing'

import { bandText, paneLines, start } from './world'
import type { World } from './world'

const TYPED: PromptSubmitInput = { text: 'look at {…}', wait: false, origin: { kind: 'composer' } }
const SEARCH = { tool: 'mcp__jira__search' } as const

test('a typed prompt goes on as fnd-hook rewrote it', async ($, on) => {
  const world: World = await start($, on)
  world.answer.prompt = 'look at <<full=a.json>>'
  world.answer.events = [{ kind: 'prompt', text: '50,000 B → 23 B' }]
  expect((await $.prompt.submit(TYPED)).text).toBe('look at <<full=a.json>>')
  expect(world.requests.at(-1)).toEqual({ session_id: 'session-1', cwd: '/shop', pin: null, prompt: TYPED.text })
  expect(world.toasts).toEqual(['pasted JSON: 50,000 B → 23 B'])
})

test('fnd-hook hears of other prompts, without their text', async ($, on) => {
  const world: World = await start($, on)
  await $.prompt.submit({ ...TYPED, origin: { kind: 'task-notification' } })
  await $.prompt.submit({ ...TYPED, text: '/fnd:commit', command: { name: 'fnd:commit', args: '' } })
  await $.prompt.submit({ ...TYPED, text: '!ls' })
  expect(world.requests.map(({ prompt }): unknown => prompt)).toEqual([undefined, undefined, undefined, undefined])
})

test('only an MCP result that is a string goes to fnd-hook, which may replace it', async ($, on) => {
  const world: World = await start($, on)
  const blocks: unknown = [{ type: 'text', text: 'slim' }]
  await $.tool.call({ tool: 'Bash', command: 'ls' })
  world.toolResult = blocks
  await $.tool.call(SEARCH)
  world.toolResult = 'a notice'
  world.answer.result = blocks
  expect((await $.tool.call(SEARCH)).result).toEqual(blocks)
  const sent: unknown[] = world.requests.slice(1).map(({ result }): unknown => result)
  expect(sent).toEqual([undefined, undefined, { ...SEARCH, output: 'a notice' }])
})

test('a refusal by the command hooks is logged, and not toasted', async ($, on) => {
  const world: World = await start($, on)
  world.answer.events = [{ kind: 'guard', text: 'git-guard: skips the hooks' }]
  await $.tool.call({ tool: 'Bash', command: 'ls' })
  expect((await paneLines($, 'fnd-log')).at(-1)).toBe('guard      git-guard: skips the hooks')
  expect(world.toasts).toEqual([])
})

test('only the tools that fnd-hook names get the path note', async ($, on) => {
  await start($, on)
  const provider: ToolDescribeInput['provider'] = { plugin: 'mcp:browser', tier: 'user' }
  const describe = async (name: string): Promise<string> =>
    (await $.tool.describe({ tool: `mcp__browser__${name}`, description: 'Does it.', provider })).description
  expect(await describe('take_screenshot')).toBe('Does it.\n\nUse tmp.')
  expect(await describe('retake_screenshot')).toBe('Does it.')
})

const FAULTS: Record<string, World['fault']> = {
  'is missing': () => ({ exitCode: 127, stdout: '' }),
  'prints no JSON': () => ({ exitCode: 0, stdout: 'hello' }),
  'prints other JSON': () => ({ exitCode: 0, stdout: '{}' }),
  'cannot be started': (): never => {
    throw new Error('timed out')
  },
}

for (const [name, fault] of Object.entries(FAULTS)) {
  test(`all goes on quietly when fnd-hook ${name}`, async ($, on) => {
    const world: World = await start($, on, (world: World): void => void (world.fault = fault))
    expect((await $.prompt.submit(TYPED)).text).toBe(TYPED.text)
    expect((await $.tool.call(SEARCH)).result).toBe('ok')
    expect(await bandText($)).toContain('cache 42m │ opus-5-6 │ ctx 47% │ 5h 61% · 7d 34% │ [ Compact ]')
    expect(await paneLines($, 'fnd-progress')).toEqual(['fnd-hook has not answered'])
    expect(world.toasts).toEqual([])

    world.fault = null
    await world.clock.advance(30_000)
    expect(await bandText($)).toContain('SHOP-142')
  })
}
