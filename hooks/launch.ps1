# Starts a hook's Python, as launch.sh and python.sh do, and shares their files.
# It keeps to what Windows PowerShell 5.1 has. Exit status 2 would block the user's prompt.
param([string]$HostName, [string]$EventName, [string]$Role)

if ("$env:CONTEXT_REFRESH_DISABLE" -cnotin '', '0', 'false', 'no', 'off') { exit 0 }
$ErrorActionPreference = 'SilentlyContinue'
$ProgressPreference = 'SilentlyContinue'
if (-not (Test-Path -LiteralPath "$PSScriptRoot/entry.py")) { exit 0 }

$onWindows = $env:OS -eq 'Windows_NT'
$askedFor = "$env:CONTEXT_REFRESH_PYTHON"
$state = $env:CONTEXT_REFRESH_STATE_DIR
if (-not $state) {
    $temp = @($env:TMPDIR; if ($onWindows) { $env:TEMP }; '/tmp') -match '.'
    $user = @($env:USER; $env:USERNAME; 'user') -match '.'
    $state = "$($temp[0])/context-refresh-$($user[0])"
}
if ($state -notmatch '^(/|\\\\|.:)') { $state = "$HOME/$($state -replace '^~/')" }
$session = $env:CLAUDE_CODE_SESSION_ID
if ($session -notmatch '^[A-Za-z0-9-]+$') { $session = 'shared' }
$conversation = "$state/conversations/$session"

# Outside Windows the temp folder is shared, and another user could have put a file there.
function Test-Own($path) {
    (Test-Path -LiteralPath $path) -and
        ($onWindows -or (Get-Item -Force -LiteralPath $path).User -ceq [Environment]::UserName)
}

function New-Folder($path) {
    if ((Test-Path -LiteralPath $state) -and -not (Test-Own $state)) { return $false }
    $null = New-Item -ItemType Directory -Force -Path $path
    (Test-Own $state) -and (Test-Path -LiteralPath $path -PathType Container)
}

# Returns the real path of a Python of 3.9 or later. It comes as numbers, since PowerShell
# would decode letters in the console's code page.
function Test-Python($name, $option) {
    $code = 'import os, sys; assert sys.version_info >= (3, 9); ' +
        'print(*memoryview(os.path.realpath(sys.executable).encode(''utf-16-le'')).cast(''H''))'
    $arguments = @($option; '-I'; '-S'; '-c'; $code) -match '.'
    # From the root folder, so that a repository's .python-version has no say.
    Push-Location -LiteralPath /
    try { $numbers = '' | & $name $arguments 2>$null } catch { $numbers = '' }
    Pop-Location
    if ("$numbers" -match '^\d+( \d+)+$') {
        (-join ("$numbers" -split ' ' | ForEach-Object { [char][int]$_ })) -replace '\\', '/'
    }
}

function Find-Python($remembered) {
    if ($askedFor) { return Test-Python $askedFor }
    foreach ($name in @($remembered; 'python3'; 'python'; 'py') -match '.') {
        $found = if ($name -eq 'py') { Test-Python $name '-3' } else { Test-Python $name }
        if ($found) { return $found }
    }
}

# One hook of an event speaks. If it can't note that it has, it does so only at the start.
function Write-NoPython {
    if ($Role -match '^[2-5]$') { return }
    # Cursor, which runs Claude Code's hooks too, blocks a call at a reply that it doesn't know.
    if ($EventName -eq 'before_tool') { return }
    $isNoted = (New-Folder $conversation) -and (New-Item -Force -Path "$conversation/nopython")
    if (-not $isNoted -and $EventName -ne 'start') { return }
    $cause = 'no Python 3.9 or later was found'
    if ($askedFor) { $cause = 'CONTEXT_REFRESH_PYTHON is not a Python 3.9 or later' }
    $fix = 'install one, or set CONTEXT_REFRESH_PYTHON to its path; then start a new conversation'
    '{"systemMessage":"context-refresh is off: ' + $cause + '.\nFix: ' + $fix + '"}'
}

# A prompt's spare hook wakes if the rules have changed, since they may now need more parts.
function Test-Idle {
    $marker, $list = "$conversation/idle.$EventName.$Role", "$conversation/watched"
    if ($EventName -eq 'prompt' -and (Test-Path -LiteralPath $marker) -and (Test-Path -LiteralPath $list)) {
        $since = (Get-Item -Force -LiteralPath $list).LastWriteTimeUtc
        $files = @(Get-Content -LiteralPath $list -Encoding UTF8)
        $found = Get-Item -Force -LiteralPath $files
        if ($found | Where-Object { $_.LastWriteTimeUtc -gt $since }) { return $false }
    }
    Test-Path -LiteralPath $marker
}

$python = ''
if (Test-Own $state) {
    if (Test-Idle) { exit 0 }
    if (Test-Own "$state/python") {
        $lines = @(Get-Content -LiteralPath "$state/python" -Encoding UTF8)
        if ($lines[0] -ceq $askedFor) { $python = "$($lines[1])" }
    }
}

if ($EventName -eq 'start' -or -not $python -or -not (Test-Path -LiteralPath $python)) {
    # Looking again at every event would be slow.
    if ($EventName -ne 'start' -and (Test-Own "$conversation/nopython")) { exit 0 }
    $remembered, $python = $python, (Find-Python $python)
    if (-not $python) { Write-NoPython; exit 0 }
    if (Test-Own "$conversation/nopython") { Remove-Item -LiteralPath "$conversation/nopython" }
    if ($python -cne $remembered -and (New-Folder $state)) {
        # New-Item writes UTF-8 with no byte order mark in every version.
        $null = New-Item -Force -Path "$state/python.$PID" -Value "$askedFor`n$python`n"
        Move-Item -Force -LiteralPath "$state/python.$PID" -Destination "$state/python"
        Remove-Item -LiteralPath "$state/python.$PID"
    }
}

# Python takes the hook's input and output over, so PowerShell decodes none of the input.
$ErrorActionPreference = 'Continue'
$start = 'import sys; sys.path.append(sys.argv.pop(1)); import entry'
& $python -I -S -X utf8 -c $start $PSScriptRoot $HostName $EventName $Role
exit 0
