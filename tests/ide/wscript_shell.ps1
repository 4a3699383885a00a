# Runs a script with a stand-in for the WScript.Shell COM object. A shortcut is a JSON file.
param($script)

function New-Object($ComObject) {
    if ($ComObject -ne 'WScript.Shell') { throw "No stand-in for $ComObject" }
    [pscustomobject]@{} | Add-Member -PassThru ScriptMethod CreateShortcut {
        param($path)
        $shortcut = [IO.File]::ReadAllText($path) | ConvertFrom-Json
        $shortcut | Add-Member -Force NoteProperty FullName $path
        $shortcut | Add-Member -PassThru ScriptMethod Save {
            if ($this.Locked) { throw 'Unable to save shortcut.' }
            [IO.File]::WriteAllText($this.FullName, ($this | ConvertTo-Json))
        }
    }
}

& $script
