@echo off
rem On Windows, double-click this file to install HRGR.
where py >nul 2>nul
if errorlevel 1 (python "%~dp0run.py" install %*) else (py -3 "%~dp0run.py" install %*)
pause
