# Lists shortcuts, or sets the arguments of one. The request is JSON in a variable, so no path is ever code.
$ErrorActionPreference = 'Stop'

function Read-Shortcut($path) {
    $shortcut = $shell.CreateShortcut($path)
    @{ path = $path; target = [string]$shortcut.TargetPath; arguments = [string]$shortcut.Arguments }
}

function Find-Shortcuts($folders) {
    # Windows knows where these were moved to, as by OneDrive.
    $desktops = 'DesktopDirectory', 'CommonDesktopDirectory' | ForEach-Object { [Environment]::GetFolderPath($_) }
    $menus = 'StartMenu', 'CommonStartMenu' | ForEach-Object { [Environment]::GetFolderPath($_) }
    foreach ($folder in @($desktops) + @($menus) + @($folders)) {
        if (-not $folder -or -not (Test-Path -LiteralPath $folder)) { continue }
        # A desktop can hold whole projects, so its folders are not searched.
        $deep = $desktops -notcontains $folder -and [IO.Path]::GetFileName($folder) -ne 'Desktop'
        $files = Get-ChildItem -LiteralPath $folder -Filter *.lnk -File -Recurse:$deep -ErrorAction SilentlyContinue
        foreach ($file in $files) {
            try { Read-Shortcut $file.FullName } catch { continue }
        }
    }
}

try {
    $request = $env:AGAA_SHORTCUTS | ConvertFrom-Json
    $shell = New-Object -ComObject WScript.Shell
    if ($request.action -eq 'list') {
        $found = @(Find-Shortcuts $request.folders)
    } else {
        if ($request.action -eq 'write') {
            $shortcut = $shell.CreateShortcut($request.path)
            $shortcut.Arguments = $request.arguments
            $shortcut.Save()
        }
        $found = @(Read-Shortcut $request.path)
    }
    $reply = @{ shortcuts = $found }
} catch {
    $reply = @{ error = $_.Exception.GetBaseException().Message }
}

# ASCII passes through any code page.
$json = ConvertTo-Json -InputObject $reply -Compress -Depth 4
[regex]::Replace($json, '[^\x20-\x7e]', { param($match) '\u{0:x4}' -f [int][char]$match.Value })
