// Stands in for Claude Code and fnd-hook beneath the module, and records what the module does to them.

import type { CommandRunResult, On, RenderPropsOf, SessionUsage, UiPane } from 'claude-code'
import { mock } from 'claude-code/testing'
import type { Engine, FoundElement, MockClock, Mounted } from 'claude-code/testing'

import type { Answer } from '../types'

export const MINUTE: number = 60_000

export type World = {
  clock: MockClock
  usage: SessionUsage
  answer: Answer
  /** Takes the place of fnd-hook's answer. */
  fault: (() => { exitCode: number; stdout: string }) | null
  requests: Record<string, unknown>[]
  toasts: string[]
  panes: UiPane[]
  /** What every tool returns. */
  toolResult: unknown
}

export async function start($: Engine, on: On, arrange: (world: World) => void = (): void => {}): Promise<World> {
  const world: World = {
    clock: mock.clock(on),
    usage: {
      startedAt: 0,
      context: { tokens: 94_000, window: 200_000, percent: 47 },
      rateLimits: [
        { kind: 'five_hour', percentUsed: 61 },
        { kind: 'seven_day', percentUsed: 34 },
      ],
      cost: { usd: 12.4 },
      promptCache: { isWarm: true, ttl: '1h', expiresAt: 42 * MINUTE, recacheTokens: 94_000 },
    },
    answer: {
      workspace: {
        id: 'SHOP-142',
        branch: 'cart',
        rows: [
          { state: 'waiting', text: 'Design' },
          { state: 'done', text: 'Plan' },
          { state: 'current', text: 'Preview theme' },
          { state: 'open', text: 'Steps to test' },
        ],
        notes: ['- open: copy'],
      },
      prompt: null,
      result: null,
      events: [],
      path_note: { tools: ['take_screenshot'], text: 'Use tmp.' },
      switches: { cost: true, event_log: true, toast_ms: 5000 },
    },
    fault: null,
    requests: [],
    toasts: [],
    panes: [],
    toolResult: 'ok',
  }
  arrange(world)
  const without = (id: string): UiPane[] => world.panes.filter((pane: UiPane): boolean => pane.id !== id)

  on('process.run', (_, e) => {
    world.requests.push(JSON.parse(e.init?.stdin ?? ''))
    const ran = world.fault?.() ?? { exitCode: 0, stdout: JSON.stringify(world.answer) }
    world.answer.events = []
    return { value: { ...ran, stderr: '', isStdoutTruncated: false, isStderrTruncated: false } }
  })
  on('session.id', () => ({ value: 'session-1' }))
  on('session.root', () => ({ value: '/shop' }))
  on('session.model', () => ({ value: 'claude-opus-5-6' }))
  on('session.usage', () => ({ value: world.usage }))
  on('command.register', (_, e) => ({ value: { command: e.name } }))
  on('ui.log', () => ({ value: undefined }))
  on('ui.toast', (_, e) => {
    world.toasts.push(e.text ?? '')
    return { value: undefined }
  })
  on('ui.panes', () => ({ value: world.panes }))
  on('ui.open', (_, { id }) => {
    const behind: UiPane[] = without(id).map((pane: UiPane): UiPane => ({ ...pane, isShown: false }))
    world.panes = [...behind, { id, title: id, isShown: true, isFocused: true, isPlaced: true }]
    return { value: { isPlaced: true } }
  })
  on('ui.close', (_, { id }) => {
    world.panes = without(id)
    return { value: undefined }
  })
  on('session.start', (_, { cwd }) => ({ cwd }))
  on('session.measure', (_, { changed }) => ({ changed }))
  on('prompt.submit', (_, { text }) => ({ text }))
  on('tool.describe', (_, { description }) => ({ description }))
  on('tool.call', { tool: /^(Bash|mcp__)/ }, () => ({ result: world.toolResult }))

  await $.session.start({ cwd: '/shop', surface: 'terminal', isInteractive: true })
  return world
}

export function command($: Engine, name: string, args: string = ''): Promise<CommandRunResult> {
  const presentation = { isFullscreen: true, columns: 170 }
  return $.command.run({ command: name, args, origin: { kind: 'composer' }, presentation })
}

type Band = Mounted<'terminal', 'AbovePrompt'>
type BandProps = RenderPropsOf['AbovePrompt']

/** The host keeps five of the terminal's columns for its own mark. */
export function bandProps(columns: number, more: Partial<BandProps> = {}): BandProps {
  const flags = { hasSurvey: false, isCollapsed: false, isWorking: false }
  return { ...flags, maxRows: 9, bodyColumns: columns - 5, scroll: { offset: 0, bodyRows: 9 }, view: {}, ...more }
}

export function mountBand($: Engine, columns: number = 170, more: Partial<BandProps> = {}): Promise<Band> {
  return $.ui.mount({ plugin: 'fnd', surface: 'terminal', component: 'AbovePrompt', props: bandProps(columns, more) })
}

/** The band's row as a terminal draws it at rest. */
export async function bandText($: Engine, columns: number = 170): Promise<string> {
  const band: Band = await mountBand($, columns)
  const [, figures]: FoundElement[] = await band.findAll({ type: 'Box' })
  const buttons: FoundElement[] = await band.findAll({ type: 'Button' })
  await band.unmount()
  return figures?.text + buttons.map(({ text }: FoundElement): string => `[ ${text} ]`).join('  ')
}

/** A pane's lines, without the log's times, which depend on the time zone. */
export async function paneLines($: Engine, requestId: string, bodyRows: number = 60): Promise<string[]> {
  const scroll = { offset: 0, bodyRows }
  const pane = await $.ui.mount({
    plugin: 'fnd',
    surface: 'terminal',
    component: 'Pane',
    requestId,
    props: { title: '', isFocused: true, bodyColumns: 60, placement: 'dock', scroll, view: {} },
  })
  const box: FoundElement | undefined = await pane.find({ type: 'Box' })
  const lines: unknown[] = box?.children ?? [await pane.drawn()]
  await pane.unmount()
  return lines.map((line: unknown): string => textOf(line).replace(/^\d\d:\d\d {2}/, ''))
}

function textOf(node: unknown): string {
  return typeof node === 'string' ? node : ((node as { children?: unknown[] }).children ?? []).map(textOf).join('')
}
