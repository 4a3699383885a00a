"""The `completion` command: prints the script that makes a shell complete commands and flags."""

import os

import click

SHELLS = ("bash", "zsh", "fish", "powershell")
VARIABLE = "_AGAA_TUI_COMPLETE"

EXAMPLES = """\b
Add the line for your shell to its start-up file:
  eval "$(agaa-tui completion bash)"                               ~/.bashrc
  eval "$(agaa-tui completion zsh)"                                ~/.zshrc, after compinit
  agaa-tui completion fish | source                                config.fish
  agaa-tui completion powershell | Out-String | Invoke-Expression  $PROFILE
"""

# Click has no script for PowerShell, so this one asks as zsh's does: a type, a value and a help text a line.
POWERSHELL = r"""Register-ArgumentCompleter -Native -CommandName agaa-tui -ScriptBlock {
    param($word, $command, $cursor)
    $before = @($command.CommandElements | Where-Object { $_.Extent.EndOffset -le $cursor })
    $env:COMP_WORDS = ($before | ForEach-Object { $_.Extent.Text }) -join ' '
    $env:COMP_CWORD = if ($word) { $before.Count - 1 } else { $before.Count }
    $env:_AGAA_TUI_COMPLETE = 'zsh_complete'
    try { $lines = @(agaa-tui) }
    finally { Remove-Item Env:COMP_WORDS, Env:COMP_CWORD, Env:_AGAA_TUI_COMPLETE }
    for ($at = 0; $at + 2 -lt $lines.Count; $at += 3) {
        if ($lines[$at] -ne 'plain') { continue }
        $value, $help = $lines[$at + 1], $lines[$at + 2]
        [System.Management.Automation.CompletionResult]::new($value, $value, 'ParameterValue', $help)
    }
}"""


@click.command(epilog=EXAMPLES)
@click.argument("shell", required=False, type=click.Choice(SHELLS, case_sensitive=False))
@click.pass_context
def completion(ctx: click.Context, shell: str | None) -> None:
    """Print the script for tab completion.

    Without a name, for the shell in the SHELL variable.
    """
    from click.shell_completion import get_completion_class

    shell = shell or os.path.basename(os.environ.get("SHELL", ""))
    if shell == "powershell":
        click.echo(POWERSHELL)
    elif completer := get_completion_class(shell):
        click.echo(completer(ctx.find_root().command, {}, "agaa-tui", VARIABLE).source())
    else:
        raise click.UsageError(f"name your shell: {', '.join(SHELLS)}")
