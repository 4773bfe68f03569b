// The progress pane and the event log pane, with their commands.

import { atom, read, update } from 'claude-code'
import type { EngineInterface, On, PaneOpenArgs, RenderElement, TextProps, UiPane } from 'claude-code'

import { ask } from './backend'
import type { Answer, LogLine, Row, Standing } from './types'
import { tally, timeOfDay } from './words'

export const PROGRESS: PaneOpenArgs = { id: 'fnd-progress', title: 'Progress' }
export const LOG: PaneOpenArgs = { id: 'fnd-log', title: 'Log' }

const SAVE: string = '/fnd:save-task-context'
const KIND_COLUMNS: number = 'workspace'.length
const ROWS: Record<Row['state'], { mark: string; look: TextProps }> = {
  done: { mark: '✓', look: { dimColor: true } },
  current: { mark: '▶', look: { weight: 'bold' } },
  waiting: { mark: '◌', look: { dimColor: true } },
  open: { mark: '☐', look: {} },
}

const standing = atom({ plugin: 'fnd', key: 'standing' } as const, null)
const pin = atom({ plugin: 'fnd', key: 'pin' } as const, null)
const log = atom({ plugin: 'fnd', key: 'log' } as const, [])

export function registerPanes(on: On): void {
  on('command.run', { command: 'fnd-progress' }, async ($, e) => {
    const id: string = e.args.trim()
    if (id) await update($, pin, (): string | null => (id === '-' ? null : id))
    const answer: Answer | null = await ask($)
    await (id ? show($, PROGRESS) : toggle($, PROGRESS))
    const isMissing: boolean = answer !== null && id !== '' && id !== '-' && answer.workspace?.id !== id
    return isMissing ? { text: `${id} is pinned, but .fnd/tasks has no such folder`, isTextDisplayOnly: true } : {}
  })

  on('command.run', { command: 'fnd-log' }, async $ => {
    await toggle($, LOG)
    return {}
  })

  // The band's digest comes back when the progress pane goes.
  on('ui.close', async ($, e, next) => {
    const closed = await next(e)
    $.ui.invalidate('ui.render')
    return closed
  })

  on('ui.render', { component: 'Pane', requestId: 'fnd-progress' }, async ($, e) => {
    const { Box, Text } = $.ui.resolve(e)
    const known: Standing | null = await read($, standing)
    if (!known) return <Text dimColor>fnd-hook has not answered</Text>
    if (!known.workspace) return <Text dimColor>no task workspace; {SAVE} makes one</Text>
    const { id, branch, rows, notes } = known.workspace
    const row = ({ state, text }: Row): RenderElement => <Text {...ROWS[state].look}>{ROWS[state].mark} {text}</Text>
    return (
      <Box flexDirection="column">
        <Text weight="bold">{[id, branch, rows && tally(rows)].filter(Boolean).join(' · ')}</Text>
        {rows ? rows.map(row) : <Text dimColor>no progress.md yet; {SAVE} writes it</Text>}
        {notes.map((note: string): RenderElement => <Text dimColor>{note}</Text>)}
      </Box>
    )
  })

  on('ui.render', { component: 'Pane', requestId: 'fnd-log' }, async ($, e) => {
    const { Box, Text } = $.ui.resolve(e)
    if ((await read($, standing))?.switches.event_log === false) return <Text dimColor>FND_EVENT_LOG is off</Text>
    const lines: LogLine[] = await read($, log)
    const room: number = Math.max(e.props.scroll.bodyRows, 2)
    const earlier: number = lines.length > room ? lines.length - (room - 1) : 0
    const line = ({ at, kind, text }: LogLine): RenderElement => (
      <Text wrap="truncate">{timeOfDay(at)}  <Text dimColor>{kind.padEnd(KIND_COLUMNS)}</Text>  {text}</Text>
    )
    return (
      <Box flexDirection="column">
        {earlier > 0 && <Text dimColor>… {earlier} earlier</Text>}
        {lines.slice(earlier).map(line)}
      </Box>
    )
  })
}

/** A pane that is open behind the other's tab comes forward instead of closing. */
export async function toggle($: EngineInterface, pane: PaneOpenArgs): Promise<void> {
  const isShown: boolean = (await $.ui.panes()).some((open: UiPane): boolean => open.id === pane.id && open.isShown)
  await (isShown ? $.ui.close({ id: pane.id }) : show($, pane))
}

async function show($: EngineInterface, pane: PaneOpenArgs): Promise<void> {
  await $.ui.open({ ...pane, focus: true, closeOnEscape: true })
  $.ui.invalidate('ui.render')
}
