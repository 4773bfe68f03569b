// The lines of the event log.

import { atom, read, update } from 'claude-code'
import type { EngineInterface } from 'claude-code'

import type { Happening, LogLine } from './types'

const MAX_LINES: number = 50

const log = atom({ plugin: 'fnd', key: 'log' } as const, [])
const standing = atom({ plugin: 'fnd', key: 'standing' } as const, null)

export async function record($: EngineInterface, happening: Happening): Promise<void> {
  if ((await read($, standing))?.switches.event_log === false) return
  const line: LogLine = { ...happening, at: await $.clock.now() }
  await update($, log, (lines: LogLine[]): LogLine[] => [...withRoom(lines), line])
}

/** Savings go first, or a session busy with MCP calls would lose every rarer line. */
function withRoom(lines: LogLine[]): LogLine[] {
  if (lines.length < MAX_LINES) return lines
  const saving: number = lines.findIndex(({ kind }: LogLine): boolean => kind === 'slim' || kind === 'prompt')
  return lines.toSpliced(Math.max(saving, 0), 1)
}
