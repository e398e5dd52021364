name: OpenCL driver for Windows
description: Installs and registers Intel's CPU driver, since the runners have no GPU.

runs:
  using: composite
  steps:
    - shell: pwsh
      run: |
        python -m pip install --prefix "$env:RUNNER_TEMP\intel" intel-opencl-rt
        $folder = "$env:RUNNER_TEMP\intel\Library\bin"
        reg add HKLM\SOFTWARE\Khronos\OpenCL\Vendors /v "$folder\intelocl64.dll" /t REG_DWORD /d 0 /f
        Add-Content $env:GITHUB_PATH $folder
