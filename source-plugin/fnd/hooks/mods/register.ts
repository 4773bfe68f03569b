// The Claude Code hook module of the fnd plugin. It draws and relays; fnd-hook decides, and the command hooks guard.

import type { On, PluginOptions, Register } from 'claude-code'

import { registerBand } from './band'
import { registerPanes } from './panes'
import { registerRelay } from './relay'
import { registerSession } from './session'

export const register: Register = (on: On, options: PluginOptions): void => {
  registerSession(on)
  registerRelay(on)
  registerPanes(on)
  registerBand(on, options)
}
