@echo off
rem Runs the command line from a clone, on Windows.
setlocal
set "python="
if defined CONTEXT_REFRESH_PYTHON set "python=%CONTEXT_REFRESH_PYTHON%"
call :check
rem Only the PATH is searched: the current folder may be a stranger's project.
for %%n in (py.exe python.exe python3.exe python.bat) do if not defined python (
    set "python=%%~$PATH:n"
    call :check
)
if not defined python (
    echo context-refresh needs Python 3.9 or later. Install one, or set CONTEXT_REFRESH_PYTHON. 1>&2
    exit /b 1
)
"%python%" -I "%~dp0context-refresh.py" %*
exit /b %errorlevel%

:check
if not defined python exit /b
call "%%python%%" -I -c "import sys; sys.exit(sys.version_info < (3, 9))" <nul >nul 2>nul
if errorlevel 1 set "python="
exit /b
