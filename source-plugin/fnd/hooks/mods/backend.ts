// The one way to `fnd-hook module`.

import { atom, read, update } from 'claude-code'
import type { EngineInterface, ProcessRunResult } from 'claude-code'

import { record } from './log'
import type { Answer, Standing } from './types'

type Question = { prompt?: string; result?: { tool: string; output: string } }

/** As long as the command hooks get. */
const TIMEOUT_MS: number = 10_000

const standing = atom({ plugin: 'fnd', key: 'standing' } as const, null)
const pin = atom({ plugin: 'fnd', key: 'pin' } as const, null)

/** Asks fnd-hook and shows its news. `null` if it gave no answer: the last one then stands. */
export async function ask($: EngineInterface, question: Question = {}): Promise<Answer | null> {
  const answer: Answer | null = await run($, question)
  if (answer === null) return null
  const { workspace, path_note, switches, events } = answer
  const [before, after]: [Standing | null, Standing] = [await read($, standing), { workspace, path_note, switches }]
  // Each write redraws, and most answers repeat the last.
  if (JSON.stringify(before) !== JSON.stringify(after)) await update($, standing, (): Standing => after)
  if (before?.workspace?.id !== workspace?.id) await record($, { kind: 'workspace', text: workspace?.id ?? 'none' })
  for (const event of events) {
    await record($, event)
    // A refusal is in the transcript already.
    if (event.kind === 'guard' || switches.toast_ms === null) continue
    $.ui.toast(event.kind === 'prompt' ? `pasted JSON: ${event.text}` : event.text, { timeoutMs: switches.toast_ms })
  }
  return answer
}

async function run($: EngineInterface, question: Question): Promise<Answer | null> {
  try {
    // The root, since the command hooks' project does not follow a `cd` either.
    const where = { session_id: await $.session.id(), cwd: await $.session.root(), pin: await read($, pin) }
    const ran: ProcessRunResult = await $.process.run(['/bin/sh', `${$.plugin.root}/libexec/fnd-hook`, 'module'], {
      stdin: JSON.stringify({ ...where, ...question }),
      timeoutMs: TIMEOUT_MS,
    })
    if (ran.exitCode !== 0) throw new Error(`exit ${ran.exitCode}: ${ran.stderr}`)
    const answer: Answer = JSON.parse(ran.stdout)
    if (!Array.isArray(answer.events) || !answer.switches) throw new Error('the answer has another shape')
    return answer
  } catch (error: unknown) {
    // The command hooks already tell the person when fnd-hook cannot run.
    $.ui.log(`fnd-hook module: ${String(error)}`, { to: 'debug' })
    return null
  }
}
