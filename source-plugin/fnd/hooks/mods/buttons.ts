// What the band's buttons do.

import type { EngineInterface, SessionCompactResult } from 'claude-code'

import { LOG, PROGRESS, toggle } from './panes'
import type { Action } from './segments'
import { noteCompaction } from './session'
import { describeCompaction } from './words'

export async function press($: EngineInterface, action: Action, isWorking: boolean): Promise<void> {
  if (action === 'Progress' || action === 'Log') return toggle($, action === 'Log' ? LOG : PROGRESS)
  // Queued, it would act on a conversation that the person has not yet seen.
  if (isWorking) return $.ui.toast(`A turn is running; press ${action} when it has ended`)
  try {
    await (action === 'Compact' ? compact($) : clear($))
  } catch (error: unknown) {
    $.ui.toast(`${action} failed: ${error instanceof Error ? error.message : String(error)}`)
  }
}

async function compact($: EngineInterface): Promise<void> {
  const result: SessionCompactResult | null = await $.session.compact().catch((): null => null)
  // A host that refuses the call from a plugin may still take the command.
  if (result === null) return $.ui.toast((await $.command.run({ command: 'compact' })).text ?? 'ran /compact')
  if (result.skip !== undefined) return $.ui.toast(`not compacted: ${result.skip}`)
  // Claude Code 2.1.358 does not raise a plugin's own compaction on that plugin's hook.
  await noteCompaction($, 'plugin', result)
  $.ui.toast(describeCompaction('compacted', result))
}

async function clear($: EngineInterface): Promise<void> {
  // A dismissed dialog rejects. No comes first, so that a stray Enter keeps the conversation.
  const answer: string = await $.ui.ask('Clear the conversation?', ['No', 'Yes']).catch((): string => 'No')
  if (answer === 'Yes') await $.command.run({ command: 'clear' })
}
