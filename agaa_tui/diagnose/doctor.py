"""`doctor`: checks each link from the config to a prompt, and says how to mend the one that is broken."""

import time
from collections.abc import Callable, Iterator

from agaa_tui.alerts.notify import send_test_alert
from agaa_tui.cdp.probe import wsl_advice
from agaa_tui.config.load import ConfigError
from agaa_tui.config.schema import Config
from agaa_tui.config.validate import config_warnings, read_config
from agaa_tui.control.instances import call, running_instances
from agaa_tui.control.messages import Call
from agaa_tui.diagnose.check import Check, Status
from agaa_tui.diagnose.connection_checks import installed_checks, panel_checks, port_checks, running_checks
from agaa_tui.diagnose.survey import surveying
from agaa_tui.hook.hooks_file import hooks_path
from agaa_tui.hook.installed import hook_state
from agaa_tui.hook.status import HookStatus, hook_status
from agaa_tui.ide.launch.launching import launch_port
from agaa_tui.ide.launch.processes import ProcessList
from agaa_tui.ide.launch.starting import launch_line
from agaa_tui.store.paths import Paths
from agaa_tui.text import duration
from agaa_tui.wording import outlook

# Checks the keys and the theme. It returns warnings, and raises ConfigError.
InterfaceCheck = Callable[[Config, Paths], list[str]]


async def diagnose(
    paths: Paths, ports: tuple[int, ...], check_interface: InterfaceCheck, *, test_alert: bool = False
) -> list[Check]:
    config, checks = _read_config(paths, check_interface)
    hook = hook_status(paths)
    # The hook alone is a way to use agaa-tui, unless the user asks about a port.
    port_needed = bool(ports or hook.problem or not hook.enabled)
    running = [each for each in ProcessList().look() if each.product] if config.discover else []
    start = _how_to_start(config, paths, ports)
    async with surveying(ports, config) as survey:
        if survey.profile_problem:
            checks[0] = Check("config", "fail", survey.profile_problem, f"Correct it in {paths.config}.")
        checks += (*_hook_checks(hook), *await _outlook_checks(paths))
        checks += installed_checks(in_use=bool(running or survey.connected() or not port_needed))
        if config.discover:
            checks += running_checks(running, survey, start, narrowed=bool(ports), port_needed=port_needed)
        else:
            checks.append(
                Check("running", "note", "Running programs were not checked, because `discover` is false.")
            )
        checks += port_checks(survey, start, narrowed=bool(ports), port_needed=port_needed)
        checks += panel_checks(survey)
    return checks + (await _alert_checks(config, paths) if test_alert else [])


def _read_config(paths: Paths, check_interface: InterfaceCheck) -> tuple[Config, list[Check]]:
    fix = "Correct that, or move the file away."
    try:
        config = read_config(paths)
    except ConfigError as error:
        return Config(), [Check("config", "fail", str(error), f"{fix} The checks below use the defaults.")]
    try:
        warnings = [*config_warnings(config), *check_interface(config, paths)]
    except ConfigError as error:
        return config, [Check("config", "fail", str(error), fix)]
    state = "is valid" if paths.config.exists() else "does not exist, so the defaults apply"
    notes = (Check("config", "note", warning) for warning in warnings)
    return config, [Check("config", "ok", f"{paths.config} {state}"), *notes]


def _how_to_start(config: Config, paths: Paths, ports: tuple[int, ...]) -> str:
    port = launch_port(config, ports)
    if not (ports or config.ports or config.discover):
        return f"No port is tried: add {port} to `ports` in {paths.config}, or turn `discover` on."
    how = f"Run `agaa-tui launch{f' --port {port}' if ports else ''}`, or type: {launch_line(port)}"
    return f"{advice}. For an Antigravity inside WSL:\n{how}" if (advice := wsl_advice()) else how


def _hook_checks(hook: HookStatus) -> Iterator[Check]:
    if hook.installed and not hook.enabled:
        yield Check("hook", "note", f'The hook is switched off by "enabled": false in {hooks_path()}.')
    elif hook.problem and hook.installed:
        yield Check("hook", "fail", "The hook is installed, but it does not work.", hook.problem)
    elif hook.problem:
        yield Check("hook", "note", hook.problem)
    elif not hook.installed:
        yield Check("hook", "ok", "The hook is not installed. It is optional: see `agaa-tui hook --help`.")
    else:
        last = "No call has arrived yet."
        if hook.last_call is not None:
            last = f"The last call arrived {duration(time.time() - hook.last_call)} ago."
        yield Check("hook", "ok", f"The hook is installed in {hooks_path()}, and its command works. {last}")
        if not hook.instance_replies:
            detail = f"agaa-tui is not running or does not reply. {hook.while_alone}"
            yield Check("hook", "note", detail, "Start agaa-tui.")
        elif hook.outdated and not hook.required:
            yield Check("hook", "note", hook.while_alone)
    yield from (Check("hook", "note", note) for note in hook.notes)


async def _outlook_checks(paths: Paths) -> list[Check]:
    """What will happen to the agent's next request, in the words of the instances that answer."""
    addresses = running_instances(paths.runtime)
    replies = [reply for address in addresses if (reply := await call(address, Call()))]
    outlooks = dict.fromkeys(reply.status.outlook for reply in replies if not reply.status.dry_run)
    alone = f"No agaa-tui answers. {outlook(None, hook_state(paths))}"
    return [Check("outlook", "ok", words) for words in outlooks or [alone]]


async def _alert_checks(config: Config, paths: Paths) -> list[Check]:
    statuses: dict[str, Status] = {"sent": "ok", "unconfirmed": "note", "failed": "fail"}
    where = f"under [notify] in {paths.config}"
    fixes = {"desktop": f"To do without desktop notifications, set desktop = false {where}."}
    checks = [
        Check(
            "alert",
            statuses[each.state],
            f"{each.channel}: {each.detail}",
            fixes.get(each.channel, f"Check that setting {where}.") if each.state == "failed" else "",
        )
        for each in await send_test_alert(config.notify)
    ]
    fix = f"Set `desktop`, `ntfy` or `command` {where}."
    return checks or [Check("alert", "fail", "No test alert was sent, because every channel is off.", fix)]
