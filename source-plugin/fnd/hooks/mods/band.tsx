// Draws the status band.

import { atom, read } from 'claude-code'
import type { EngineInterface, On, PluginOptions, RenderElement, RenderInput, TextProps, UiPane } from 'claude-code'

import { press } from './buttons'
import { PROGRESS } from './panes'
import { ALARM_PERCENT, BUTTON_GAP, layOut, separator } from './segments'
import type { Action, Facts, Segment, Tone } from './segments'
import type { Standing } from './types'

type Site = RenderInput<'AbovePrompt'>

/** Theme keys only, so that the band follows a light or high-contrast theme. */
const LOOKS: Record<Tone, TextProps> = {
  plain: {},
  strong: { weight: 'bold' },
  good: { weight: 'bold', color: 'success' },
  warning: { weight: 'bold', color: 'warning' },
  alarm: { weight: 'bold', color: 'error', inverse: true },
}
const HOTKEYS: Record<Action, string> = { Compact: 'c', Clear: 'x', Progress: 'p', Log: 'l' }
const GLYPHS: Record<Segment['kind'], string> = {
  cache: '⏱', model: '🤖', context: '🧠', rate: '⏳', cost: '💰', digest: '📋',
}

const standing = atom({ plugin: 'fnd', key: 'standing' } as const, null)
const kept = atom({ plugin: 'fnd', key: 'kept' } as const, null)
const forfeited = atom({ plugin: 'fnd', key: 'forfeited' } as const, null)

export function registerBand(on: On, options: PluginOptions): void {
  // Not session state, which a render hook may not write.
  let drawn: { surface: string; columns: number } | null = null

  on('ui.render', { component: 'AbovePrompt' }, async ($, e, next) => {
    if (options.statusBand === false || e.props.hasSurvey) return next(e)
    drawn = { surface: e.surface, columns: e.props.bodyColumns }
    return band($, e, await gather($, e, options))
  })

  on('command.run', { command: 'fnd-band' }, async $ => {
    const figures: Record<string, unknown> = {
      ...(await $.session.usage()),
      model: await $.session.model(),
      root: await $.session.root(),
      workspace: (await read($, standing))?.workspace?.id ?? null,
      switches: (await read($, standing))?.switches ?? 'fnd-hook has not answered',
      options,
      drawn,
    }
    const lines: string[] = Object.entries(figures).map(([name, value]): string => `${name}: ${JSON.stringify(value)}`)
    return { text: lines.join('\n'), isTextDisplayOnly: true }
  })
}

async function gather($: EngineInterface, site: Site, { cacheTtl }: PluginOptions): Promise<Facts> {
  const known: Standing | null = await read($, standing)
  const showsProgress = (await $.ui.panes()).some((pane: UiPane): boolean => pane.id === PROGRESS.id && pane.isShown)
  return {
    usage: await $.session.usage(),
    kept: await read($, kept),
    forfeited: await read($, forfeited),
    model: await $.session.model(),
    now: await $.clock.now(),
    isWorking: site.props.isWorking,
    forcedTtl: cacheTtl === '5m' || cacheTtl === '1h' ? cacheTtl : undefined,
    showsCost: known?.switches.cost ?? false,
    workspace: showsProgress ? null : (known?.workspace ?? null),
  }
}

function band($: EngineInterface, site: Site, facts: Facts): RenderElement {
  const { Box, Button, Text } = $.ui.resolve(site)
  // Elsewhere text is proportional, so cells say nothing of what fits, and buttons are too tall to share the row.
  const isTerminal: boolean = site.surface === 'terminal'
  const { segments, actions } = layOut(facts, isTerminal ? site.props.bodyColumns : Infinity)
  const isFull: boolean = !facts.isWorking && (facts.usage.context.percent ?? 0) >= ALARM_PERCENT

  const figure = (segment: Segment, at: number): RenderElement => {
    const label: string | undefined = isTerminal ? segment.label : glyphLabel(segment)
    const next: Segment | undefined = segments[at + 1]
    return (
      <Box hover={{ scope: `figure-${at}` }}>
        <Text wrap="truncate">
          {label && <Text dimColor>{label} </Text>}
          <Text {...LOOKS[segment.tone]}>{segment.value}</Text>
          {segment.tail && ` ${segment.tail}`}
          {(isTerminal || next) && <Text dimColor>{separator(segment, next)}</Text>}
        </Text>
      </Box>
    )
  }
  // Over the row, since the host clips the band at its top edge, and last, since later elements paint over earlier.
  const card = (segment: Segment, at: number): RenderElement | null =>
    segment.card === undefined ? null : (
      <Box position="absolute" top={0} right={0} display="none" hover={{ scope: `figure-${at}`, display: 'flex' }}>
        <Text inverse wrap="truncate"> {segment.card} </Text>
      </Box>
    )
  const button = (action: Action): RenderElement => (
    <Button
      key={action}
      label={action}
      hotkey={isTerminal ? HOTKEYS[action] : undefined}
      // The plain form shows the letter, which works only while the band has the keyboard.
      plain={(isTerminal && site.props.isFocused) || undefined}
      dimColor={action !== 'Compact'}
      variant={action === 'Compact' && isFull ? 'primary' : 'secondary'}
      onPress={(): Promise<void> => press($, action, facts.isWorking)}
    />
  )
  return (
    <Box flexDirection={isTerminal ? 'row' : 'column'} gap={isTerminal ? 0 : 1}>
      <Box>{segments.map(figure)}</Box>
      <Box gap={BUTTON_GAP} flexShrink={0}>{actions.map(button)}</Box>
      {segments.map(card)}
    </Box>
  )
}

function glyphLabel({ kind, label }: Segment): string {
  return kind === 'rate' ? `${GLYPHS.rate} ${label}` : GLYPHS[kind]
}
