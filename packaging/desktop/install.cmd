@echo off
rem Let the alcurio.exe beside this file open .alcurio files, for this user.
rem   install.cmd [--remove]
setlocal
set "classes=HKCU\Software\Classes"
if "%~1"=="--remove" (
    reg delete "%classes%\.alcurio" /f
    reg delete "%classes%\Alcurio.Project" /f
    exit /b
)
reg add "%classes%\.alcurio" /ve /d Alcurio.Project /f
reg add "%classes%\Alcurio.Project" /ve /d "Alcurio project" /f
reg add "%classes%\Alcurio.Project\DefaultIcon" /ve /d "%~dp0alcurio.exe,0" /f
reg add "%classes%\Alcurio.Project\shell\open\command" /ve /d "\"%~dp0alcurio.exe\" \"%%1\"" /f
