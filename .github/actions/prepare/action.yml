name: Prepare
description: Install Python and, on Linux, the system packages that the start script asks for.

inputs:
  python:
    description: The version of Python.
    default: "3.11"

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v5
      with:
        python-version: ${{ inputs.python }}
    - if: runner.os == 'Linux'
      shell: bash
      working-directory: packaging
      run: |
        sudo apt-get update -qq
        python -c "import start; print(*start.missing_packages(testing=True))" |
          xargs sudo apt-get install -y -qq --no-install-recommends
