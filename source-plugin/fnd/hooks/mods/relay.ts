// What a command hook cannot do: change a prompt, a result that the host has cut, or a tool's description.

import { atom, read } from 'claude-code'
import type { On, PromptSubmitInput } from 'claude-code'

import { ask } from './backend'
import type { Answer, Standing } from './types'

/** `sdk` is `claude -p` and the desktop app. */
const PEOPLE: readonly string[] = ['composer', 'bridge', 'sdk']

const standing = atom({ plugin: 'fnd', key: 'standing' } as const, null)

export function registerRelay(on: On): void {
  on('prompt.submit', async ($, e, next) => {
    const answer: Answer | null = await ask($, isTyped(e) ? { prompt: e.text } : {})
    return next(answer?.prompt ? { ...e, text: answer.prompt } : e)
  })

  // Any tool may have been refused, changed the branch or ticked a row.
  on('tool.call', async ($, e, next) => {
    const ran = await next(e)
    const output: unknown = e.tool.startsWith('mcp__') && !ran.isError ? ran.result : undefined
    const answer: Answer | null = await ask($, typeof output === 'string' ? { result: { tool: e.tool, output } } : {})
    return answer?.result ? { result: answer.result, context: ran.context } : ran
  })

  on('tool.describe', { tool: /^mcp__/ }, async ($, e, next) => {
    const described = await next(e)
    const note: Standing['path_note'] = (await read($, standing))?.path_note ?? null
    const isBrowser: boolean = note?.tools.some((tool: string): boolean => e.tool.endsWith(`__${tool}`)) ?? false
    return note && isBrowser ? { ...described, description: `${described.description}\n\n${note.text}` } : described
  })
}

function isTyped(prompt: PromptSubmitInput): boolean {
  return PEOPLE.includes(prompt.origin.kind) && !prompt.command && !prompt.isMeta && !prompt.text.startsWith('!')
}
