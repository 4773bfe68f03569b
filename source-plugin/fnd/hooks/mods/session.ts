// Follows the session: its start, the tick, and the host's events that belong in the log.

import { atom, read, update } from 'claude-code'
import type { EngineInterface, On, SessionCompacted, SessionRateLimit } from 'claude-code'

import { ask } from './backend'
import { record } from './log'
import type { LogLine, Standing } from './types'
import { describeCompaction, describeRate } from './words'

type Carried = { standing: Standing | null; pin: string | null; log: LogLine[] }

/** fnd-hook takes a module for dead after twice this. */
const TICK_MS: number = 30_000
const RATE_ALARM_PERCENT: number = 90
const RATE_TOAST_MS: number = 8000

const alarmed = atom({ plugin: 'fnd', key: 'alarmed' } as const, [])
const kept = atom({ plugin: 'fnd', key: 'kept' } as const, null)
const forfeited = atom({ plugin: 'fnd', key: 'forfeited' } as const, null)
const standing = atom({ plugin: 'fnd', key: 'standing' } as const, null)
const pin = atom({ plugin: 'fnd', key: 'pin' } as const, null)
const log = atom({ plugin: 'fnd', key: 'log' } as const, [])

export function registerSession(on: On): void {
  // Claude Code 2.1.358 empties `$.state` at /clear, and these are the person's, not the conversation's.
  let carried: Carried | null = null

  on('session.start', async ($, e, next) => {
    $.clock.every(TICK_MS, (): Promise<void> => tick($))
    await record($, { kind: 'session', text: 'start' })
    await ask($)
    // The commands are immediate, since a pane is most wanted while a turn runs.
    await $.command.register({
      name: 'fnd-progress',
      description: "Show or hide the task's checklist; an id pins that task, and - unpins it",
      argumentHint: '[id|-]',
      immediate: true,
    })
    await $.command.register({ name: 'fnd-log', description: 'Show or hide the event log', immediate: true })
    await $.command.register({ name: 'fnd-band', description: "Print the status band's raw figures", immediate: true })
    return next(e)
  })

  on('session.end', async ($, e, next) => {
    carried = { standing: await read($, standing), pin: await read($, pin), log: await read($, log) }
    return next(e)
  })

  // These go on under a new session id, which fnd-hook has not heard from, and raise no `session.start`.
  on('classic.SessionStart', { source: ['clear', 'resume', 'fork'] }, async ($, e, next) => {
    const result = await next(e)
    if (carried) await restore($, carried)
    carried = null
    await record($, { kind: 'session', text: e.source })
    await tick($)
    return result
  })

  on('classic.PostModelSwitch', async ($, e, next) => {
    if (e.from_model !== e.to_model) {
      const expiresAt: number | null = (await $.session.usage()).promptCache?.expiresAt ?? null
      await update($, forfeited, (): number | null => expiresAt)
      await record($, { kind: 'model', text: e.to_model })
    }
    $.ui.invalidate('ui.render')
    return next(e)
  })

  on('session.compact', { trigger: ['manual', 'auto', 'plugin'] }, async ($, e, next) => {
    const result = await next(e)
    if (e.agentId === undefined && result.skip === undefined) await noteCompaction($, e.trigger, result)
    return result
  })

  on('session.measure', async ($, e, next) => {
    $.ui.invalidate('ui.render')
    await warnOfRates($, e.rateLimits)
    return next(e)
  })
}

export async function noteCompaction($: EngineInterface, trigger: string, result: SessionCompacted): Promise<void> {
  await update($, kept, (): number | null => result.tokensAfter ?? null)
  await record($, { kind: 'compact', text: describeCompaction(trigger, result) })
}

async function restore($: EngineInterface, carried: Carried): Promise<void> {
  await update($, standing, (): Standing | null => carried.standing)
  await update($, pin, (): string | null => carried.pin)
  await update($, log, (): LogLine[] => carried.log)
}

async function tick($: EngineInterface): Promise<void> {
  // No event marks the cache's minutes passing.
  $.ui.invalidate('ui.render')
  await ask($)
}

async function warnOfRates($: EngineInterface, rates: readonly SessionRateLimit[]): Promise<void> {
  const full = rates.filter((rate: SessionRateLimit): boolean => rate.percentUsed >= RATE_ALARM_PERCENT)
  const told: string[] = await read($, alarmed)
  await update($, alarmed, (): string[] => full.map((rate: SessionRateLimit): string => rate.kind))
  for (const rate of full.filter(({ kind }: SessionRateLimit): boolean => !told.includes(kind))) {
    const text: string = describeRate(rate, await $.clock.now())
    $.ui.toast(text, { timeoutMs: RATE_TOAST_MS })
    await record($, { kind: 'rate', text })
  }
}
