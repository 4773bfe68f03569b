// What the band says, and what it leaves out of a narrow row. Nothing here touches the host.

import type { SessionPromptCache, SessionRateLimit, SessionUsage } from 'claude-code'

import type { Row, Workspace } from './types'
import { MINUTE_MS, describeRate, grouped, percent, rateName, tally } from './words'

export type Tone = 'plain' | 'strong' | 'good' | 'warning' | 'alarm'

/** Drawn as a dim label, a value in its tone, and a plain tail. */
export type Segment = {
  kind: 'cache' | 'model' | 'context' | 'rate' | 'cost' | 'digest'
  label?: string
  value: string
  tone: Tone
  tail?: string
  /** Shown under the pointer. */
  card?: string
  /** Of a rate window: the emptiest is dropped first. */
  fill?: number
}

export type Action = 'Compact' | 'Clear' | 'Progress' | 'Log'
export type Layout = { segments: Segment[]; actions: Action[] }

export type Facts = {
  usage: SessionUsage
  kept: number | null
  forfeited: number | null
  model: string
  now: number
  isWorking: boolean
  forcedTtl: SessionPromptCache['ttl'] | undefined
  showsCost: boolean
  workspace: Workspace | null
}

export const ALARM_PERCENT: number = 80
export const BUTTON_GAP: number = 2
const WARNING_PERCENT: number = 30
const STEP_CHARACTERS: number = 28
const LIFETIMES: Record<SessionPromptCache['ttl'], { ms: number; warning: number; alarm: number }> = {
  '5m': { ms: 5 * MINUTE_MS, warning: 2 * MINUTE_MS, alarm: 24_000 },
  '1h': { ms: 60 * MINUTE_MS, warning: 10 * MINUTE_MS, alarm: 2 * MINUTE_MS },
}
/** East Asian scripts and emoji take two cells. */
const WIDE: RegExp = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60\p{Emoji_Presentation}]/gu

export function layOut(facts: Facts, columns: number): Layout {
  const { usage, workspace, now } = facts
  const usd: number = facts.showsCost ? (usage.cost?.usd ?? 0) : 0
  const segments: Segment[] = [
    cache(facts),
    { kind: 'model', value: facts.model.replace(/^claude-/, ''), tone: 'plain' },
    context(facts),
    ...usage.rateLimits.map((window: SessionRateLimit): Segment => rate(window, now)),
    ...(usd > 0 ? [cost(usd)] : []),
    ...(workspace ? [digest(workspace)] : []),
  ]
  const only = (kind: Segment['kind']): Segment[] => segments.filter((one: Segment): boolean => one.kind === kind)
  const rates: Segment[] = only('rate').sort((a: Segment, b: Segment): number => (a.fill ?? 0) - (b.fill ?? 0))
  let layout: Layout = { segments, actions: ['Compact', 'Clear', 'Progress', 'Log'] }
  for (const dropped of ['Log', 'Clear', ...only('digest'), ...only('cost'), ...rates, ...only('model'), 'Progress']) {
    if (width(layout) <= columns) break
    const isKept = (part: Segment | Action): boolean => part !== dropped
    layout = { segments: layout.segments.filter(isKept), actions: layout.actions.filter(isKept) }
  }
  return layout
}

/** What stands between a segment and the next, or the buttons. */
export function separator(segment: Segment, next: Segment | undefined): string {
  return segment.kind === 'rate' && next?.kind === 'rate' ? ' · ' : ' │ '
}

/** Buttons count as they are at rest, their wider form, so that taking the keyboard moves nothing out. */
function width({ segments, actions }: Layout): number {
  const figures: string[] = segments.map(
    (one: Segment, at: number): string =>
      [one.label, one.value, one.tail].filter(Boolean).join(' ') + separator(one, segments[at + 1]),
  )
  const buttons: string[] = actions.map((action: Action): string => `[ ${action} ]`)
  return [...(figures.join('') + buttons.join(' '.repeat(BUTTON_GAP))).replace(WIDE, '  ')].length
}

function cache({ usage: { promptCache }, now, isWorking, forcedTtl, forfeited }: Facts): Segment {
  const say = (value: string, card: string, tone: Tone = 'strong'): Segment => ({
    kind: 'cache', label: 'cache', value, tone, card: `prompt cache: ${card}`,
  })
  if (isWorking) return say('●', 'in use')
  if (!promptCache) return say('—', 'no response yet')
  const ttl: SessionPromptCache['ttl'] = forcedTtl ?? promptCache.ttl
  const { ms, warning, alarm } = LIFETIMES[ttl]
  const left: number = (promptCache.expiresAt ?? -Infinity) - LIFETIMES[promptCache.ttl].ms + ms - now
  // After a compaction the host still calls the cache warm, but withdraws its size.
  const isLost: boolean = promptCache.recacheTokens === undefined || promptCache.expiresAt === forfeited
  if (isLost || left <= 0) return say('cold', 'the next request writes it again')
  const value: string = left < MINUTE_MS ? '<1m' : `${Math.floor(left / MINUTE_MS)}m`
  return say(value, `${value} left of ${ttl}`, left < alarm ? 'alarm' : left < warning ? 'warning' : 'strong')
}

function context({ usage, kept }: Facts): Segment {
  const [tokens, window]: [number | null, number] = [usage.context.tokens ?? kept, usage.context.window]
  if (tokens === null) return { kind: 'context', label: 'ctx', value: '—', tone: 'strong' }
  const used: number = usage.context.percent ?? Math.round((100 * tokens) / window)
  const card: string = `context: ${grouped(tokens)} of ${grouped(window)} tokens used`
  return { kind: 'context', label: 'ctx', value: percent(used), tone: toneOf(used, 'good'), card }
}

function rate(window: SessionRateLimit, now: number): Segment {
  const [fill, card]: [number, string] = [window.percentUsed, describeRate(window, now)]
  return { kind: 'rate', label: rateName(window), value: percent(fill), tone: toneOf(fill, 'strong'), card, fill }
}

function cost(usd: number): Segment {
  const value: string = `$${usd.toFixed(2)}`
  return { kind: 'cost', label: 'cost', value, tone: 'strong', card: `session cost: ${value} at API prices` }
}

function digest({ id, rows }: Workspace): Segment {
  const bare: Segment = { kind: 'digest', value: id, tone: 'strong' }
  if (!rows?.length) return bare
  const current: Row | undefined = rows.find((row: Row): boolean => row.state === 'current')
  return { ...bare, tail: current ? `${tally(rows)} ▶ ${shortened(current.text)}` : `✓ ${tally(rows)}` }
}

function shortened(text: string): string {
  const characters: string[] = [...text]
  return characters.length > STEP_CHARACTERS ? `${characters.slice(0, STEP_CHARACTERS - 1).join('')}…` : text
}

function toneOf(used: number, low: Tone): Tone {
  return used >= ALARM_PERCENT ? 'alarm' : used > WARNING_PERCENT ? 'warning' : low
}
