name: Proctor
description: Checks a shellcade game and runs its scenarios, on a Debian runner or container
inputs:
  game:
    description: The game's .wasm file or folder
    default: .
  scenarios:
    description: The folder that holds the scenarios; empty to run none
    default: .
  shard:
    description: This job's part of the suite, as I/N. Only the first part checks the game
    default: 1/1
  check-flags:
    description: More flags for proctor check
    default: ""
  test-flags:
    description: More flags for proctor test
    default: ""
  reports:
    description: The folder for the HTML and JUnit reports
    default: proctor-reports
runs:
  using: composite
  steps:
    - uses: actions/cache@v4
      with:
        path: ~/.cache/proctor-build
        key: proctor-build-${{ runner.os }}-${{ runner.arch }}-48
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/setup" all'
    - shell: bash
      run: PATH="$GITHUB_ACTION_PATH/build:$PATH" "$GITHUB_ACTION_PATH/scripts/action"
      env:
        GAME: ${{ inputs.game }}
        SCENARIOS: ${{ inputs.scenarios }}
        SHARD: ${{ inputs.shard }}
        CHECK_FLAGS: ${{ inputs.check-flags }}
        TEST_FLAGS: ${{ inputs.test-flags }}
        REPORTS: ${{ inputs.reports }}
