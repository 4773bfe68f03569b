name: fnd-gen
description: Sets up fnd-gen, and checks that a plugin's output is up to date.
inputs:
  version:
    description: The release of fnd-gen to use. By default it is the one that this action comes from.
    default: ""
  directory:
    description: The folder of fnd-gen.toml.
    default: .
  output:
    description: The output folder, from that folder. If git ignores it, it is built before the check.
    default: generated
  check:
    description: Set it to "release" for `check --release`, or to "false" to only put fnd-gen on PATH.
    default: "true"
runs:
  using: composite
  steps:
    - shell: bash
      working-directory: ${{ inputs.directory }}
      env:
        REPOSITORY: ${{ github.action_repository || github.repository }}
        VERSION: ${{ inputs.version }}
        OUTPUT: ${{ inputs.output }}
        CHECK: ${{ inputs.check }}
      run: '"$GITHUB_ACTION_PATH/scripts/action"'
