# Installs this machine's programs of one fnd-gen release, after checking each against the release's SHA256SUMS.
# Usage: install.ps1 [-Dir DIR]      into ~\.local\bin by default. It needs no administrator.
param([string]$Dir = (Join-Path $HOME '.local/bin'))

# In a block, so that `irm | iex` changes no setting of the user's shell.
& {
  $ErrorActionPreference = 'Stop'
  $ProgressPreference = 'SilentlyContinue'

  # The copy that is attached to a release has that release's address here.
  [string]$release = ''
  if ($env:FND_GEN_RELEASE) { $release = $env:FND_GEN_RELEASE }
  if (!$release) { throw "set FND_GEN_RELEASE to the address of a release's files, or use the install.ps1 that is attached to one" }
  [string]$suffix = if ($env:PROCESSOR_ARCHITECTURE -eq 'ARM64') { '-windows-aarch64.exe' } else { '-windows-x86_64.exe' }

  [string]$folder = (New-Item -ItemType Directory -Force -Path $Dir).FullName
  [string]$work = (New-Item -ItemType Directory -Path (Join-Path $folder ".fnd-install.$PID")).FullName
  try {
    $web = New-Object System.Net.WebClient
    [string[]]$names = @()
    foreach ($line in $web.DownloadString("$release/SHA256SUMS") -split "`n") {
      [string]$checksum, [string]$name = $line -split '  '
      if ($name -notmatch "^fnd-[a-z]+$suffix$") { continue }
      $web.DownloadFile("$release/$name", (Join-Path $work $name))
      if ((Get-FileHash -LiteralPath (Join-Path $work $name)).Hash -ne $checksum) {
        throw 'a download does not match its checksum; nothing was installed'
      }
      $names += $name
    }
    if (!$names) { throw "the release has no programs for this platform ($suffix)" }
    foreach ($name in $names) {
      [string]$installed = Join-Path $folder $name.Replace($suffix, '.exe')
      Move-Item -Force -LiteralPath (Join-Path $work $name) -Destination $installed
      "installed $installed"
    }
  } finally {
    Remove-Item -Recurse -Force -LiteralPath $work
  }
  if (($env:PATH -split [IO.Path]::PathSeparator) -notcontains $folder) { "add $folder to PATH" }
}
