// Figures as text, where more than one place shows them.

import type { SessionCompacted, SessionRateLimit } from 'claude-code'

import type { Row } from './types'

export const MINUTE_MS: number = 60_000

export function rateName({ kind }: SessionRateLimit): string {
  return kind.replace('five_hour', '5h').replace('seven_day', '7d').replace('spend_limit', '$').replaceAll('_', '·')
}

export function percent(value: number): string {
  return value > 100 ? '>100%' : `${Math.round(value)}%`
}

export function describeRate(rate: SessionRateLimit, now: number): string {
  const used: string = `${rateName(rate)} window: ${percent(rate.percentUsed)} used`
  const minutes: number = Math.ceil((Date.parse(rate.resetsAt ?? '') - now) / MINUTE_MS)
  return minutes > 0 ? `${used}, resets in ${span(minutes)}` : used
}

function span(minutes: number): string {
  const hours: number = Math.floor(minutes / 60)
  if (hours >= 24) return `${Math.floor(hours / 24)}d ${hours % 24}h`
  return hours > 0 ? `${hours}h ${twoDigits(minutes % 60)}m` : `${minutes}m`
}

export function describeCompaction(lead: string, { tokensBefore, tokensAfter }: SessionCompacted): string {
  if (tokensBefore === undefined || tokensAfter === undefined) return lead
  return `${lead} ${grouped(tokensBefore)} → ${grouped(tokensAfter)} tokens`
}

export function tally(rows: readonly Row[]): string {
  return `${rows.filter((row: Row): boolean => row.state === 'done').length}/${rows.length}`
}

export function timeOfDay(at: number): string {
  const date: Date = new Date(at)
  return `${twoDigits(date.getHours())}:${twoDigits(date.getMinutes())}`
}

export function grouped(count: number): string {
  return count.toLocaleString('en-US')
}

function twoDigits(value: number): string {
  return String(value).padStart(2, '0')
}
