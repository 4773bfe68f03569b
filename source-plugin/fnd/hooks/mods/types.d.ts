// What fnd-hook answers, and what the module keeps in the session. The host checks every use of `$.state` against this.

export type Row = { state: 'done' | 'current' | 'waiting' | 'open'; text: string }

export type Workspace = {
  id: string
  branch: string | null
  /** `null` without a `progress.md`. */
  rows: Row[] | null
  notes: string[]
}

export type Happening = {
  kind: 'slim' | 'prompt' | 'guard' | 'session' | 'model' | 'compact' | 'rate' | 'workspace'
  text: string
}

export type LogLine = Happening & { at: number }

/** The part of an answer that holds until the next one. */
export type Standing = {
  workspace: Workspace | null
  path_note: { tools: string[]; text: string } | null
  switches: { cost: boolean; event_log: boolean; toast_ms: number | null }
}

export type Answer = Standing & { prompt: string | null; result: unknown; events: Happening[] }

declare module 'claude-code' {
  interface PluginState {
    fnd: {
      standing: Standing | null
      pin: string | null
      log: LogLine[]
      /** The rate windows whose toast has been shown. */
      alarmed: string[]
      /** Tokens left by the last compaction. The host has no context figure from then until the next response. */
      kept: number | null
      /** The `expiresAt` of a cache that a model switch gave up. The host goes on calling it warm. */
      forfeited: number | null
    }
  }
}
