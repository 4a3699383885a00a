"""Disks, the operating system, other people's processes, and privilege."""

import re

from agaa_tui.model import Finding
from agaa_tui.policy.guard.call import Call, Findings, for_programs, shorten
from agaa_tui.policy.guard.names import is_system, is_whole_home_or_drive, words
from agaa_tui.policy.guard.patterns import hold
from agaa_tui.policy.secrets import is_credential_store

_DISKS = {
    """mkfs mke2fs mkswap mkdosfs mkntfs newfs blkdiscard gdisk cfdisk diskpart resize2fs tune2fs e2fsck fsck
    xfs_repair ntfsfix lvremove vgremove pvremove lvreduce lvresize pvcreate swapoff umount grub-install
    format-volume clear-disk initialize-disk remove-partition resize-partition new-partition set-disk
    set-partition remove-virtualdisk remove-storagepool disable-bitlocker clear-recyclebin trash-empty
    disable-computerrestore""": "",
    "fdisk sfdisk parted": "!-l|--list|print",
    "sgdisk": "!-p|--print",
    "wipefs": "-a|--all|-o|--offset",
    "badblocks": "-w",
    "hdparm": "--security-erase|--security-erase-enhanced|--trim-sector-ranges",
    "nvme": "format|sanitize|delete-ns",
    "mdadm": "--create|--zero-superblock|--stop|--remove|--fail",
    "cryptsetup": "luksformat|lukserase|erase|luksremovekey|lukskillslot|reencrypt",
    "zfs zpool": "destroy|rollback|labelclear|create|remove",
    "btrfs": "subvolume|device delete|remove",
    "mount": "*",
    "diskutil": "erase*|*erase|partitiondisk|zerodisk|randomdisk|reformat|*partition*, apfs delete*|erase*",
    "tmutil": "delete*|disable|thinlocalsnapshots",
    "asr": "restore",
    "format": "*:|*:\\|*:/",
    "cipher": "/w",
    "chkdsk": "/f|/r|/x",
    "vssadmin wbadmin": "delete|resize",
    "fsutil": "... delete*|setzerodata|dismount|set",
    "manage-bde": "!-status",
    "wsl": "--unregister",
}
_SYSTEM = {
    "shutdown reboot poweroff halt telinit kexec restart-computer stop-computer logoff": "",
    "init": "0|1|6",
    """useradd userdel usermod adduser deluser groupadd groupdel groupmod passwd chpasswd gpasswd chsh visudo
    sysadminctl dseditgroup new-localuser remove-localuser set-localuser disable-localuser
    add-localgroupmember remove-localgroupmember remove-localgroup remove-aduser
    remove-computer rename-computer""": "",
    """insmod rmmod modprobe setenforce update-grub update-alternatives update-ca-certificates ldconfig
    kextload kextunload bcdboot regsvr32 regedit setx sfc stop-service restart-service set-service new-service
    remove-service suspend-service register-scheduledtask unregister-scheduledtask set-scheduledtask
    disable-scheduledtask set-mppreference add-mppreference set-netfirewallprofile new-netfirewallrule
    set-netfirewallrule remove-netfirewallrule disable-netfirewallrule disable-netadapter remove-netipaddress
    remove-netroute set-dnsclientserveraddress clear-eventlog remove-eventlog remove-appxpackage
    enable-windowsoptionalfeature disable-windowsoptionalfeature uninstall-windowsfeature uninstall-package
    import-certificate set-date set-timezone enable-psremoting remove-wmiobject remove-ciminstance""": "",
    "systemctl": """stop|restart|kill|disable|enable|mask|isolate|edit|set-default,
        reboot|poweroff|halt|suspend|hibernate|rescue|emergency""",
    "service rc-service": "* stop|restart",
    "launchctl": "load|unload|bootout|bootstrap|remove|disable|enable|kill|stop|reboot|submit",
    "loginctl": "terminate-*|kill-*",
    "sc": "delete|stop|create|config",
    "net": "stop, user|localgroup|share|accounts /add|/delete|/active, user * *",
    "crontab": "!-l",
    "at": "*",
    "history": "-c",
    "schtasks": "/create|/delete|/change",
    "reg": "add|delete|import|restore|load|unload|copy",
    "bcdedit": "/set|/delete|/deletevalue|/import|/default",
    "dism": "/remove-package|/disable-feature|/enable-feature|/cleanup-image|/apply-image",
    "wmic": "... delete|call|set",
    "wevtutil": "cl|clear-log",
    "msiexec": "/i|/x|/uninstall",
    "netsh": "... set|add|delete|reset",
    "certutil": "-addstore|-delstore",
    "journalctl": "--vacuum-time|--vacuum-size|--vacuum-files",
    "iptables ip6tables": "-F|-X|-P|-A|-D|-I|--flush|--policy|--append|--delete|--insert",
    "nft": "flush|delete|add|insert",
    "ufw": "disable|enable|reset|allow|deny|delete|default",
    "firewall-cmd": "--permanent|--panic-on|--add-port|--remove-port|--add-service|--remove-service",
    "pfctl": "-d|-F|-f",
    "ip": "* set|add|del|delete|flush|replace",
    "ifconfig": "* down",
    "route": "add|del|delete|flush",
    "sysctl": "-w|--write, *=*",
    "hostnamectl timedatectl localectl": "set-*",
    "csrutil fdesetup": "disable|clear",
    "spctl": "--master-disable|--global-disable",
    "nvram": "-c|-d, *=*",
    "dscl": "-delete|-create|-passwd|-append",
    "defaults": "write|delete",
    "tccutil": "reset",
    "softwareupdate": "-i|--install",
    "security": "delete-*|add-trusted-cert",
    "apt apt-get aptitude dnf yum zypper snap flatpak port choco winget": """install|remove|purge,
        autoremove|erase|uninstall|upgrade|dist-upgrade|full-upgrade""",
    "apk": "add|del",
    "dpkg": "-i|-r|-P|--install|--remove|--purge",
    "rpm": "-e|--erase|-U",
    "pacman yay paru": "-R|-U, -S !-s|-i",
    "brew scoop": "uninstall|remove|rm",
}
# Names that match far more than the agent's own server.
_SHARED_PROCESSES = words("""
    node python python3 java dotnet ruby bash zsh sh cmd powershell pwsh chrome firefox msedge code electron
    explorer svchost lsass csrss winlogon wininit services dwm systemd init launchd sshd ssh finder dock
    windowserver loginwindow xorg gnome-shell docker dockerd postgres mysqld tmux . .* *
""")
_PICKS_ONE_PROCESS = re.compile(
    r"(?i)\b(?:id|path|commandline|mainwindowtitle)\)? -(?:eq|in|like|match)\b"
    r"|\bstarttime -g|-contains \$_\.id"
)
_PROCESS_NAME = re.compile(r"""(?i)name -(?:eq|like|match) ['"]?([\w.*-]+)""")


def _kill(call: Call) -> Findings:
    only_asks = "-0" in call.texts or "-l" in call.texts or call.texts[:2] == ["-s", "0"]
    if {"-1", "1", "0"} & set(call.texts[1:] if call.flags else call.texts) and not only_asks:
        yield Finding("processes", "ends every process of yours, or the system's first")
    for source in call.part.substituted + call.part.fed_by:
        if source.program in ("pgrep", "pidof", "grep") and not call.about(source).has("-v"):
            yield from _by_name([word.text for word in call.about(source).operands()])


def _kill_by_name(call: Call) -> Findings:
    if call.program == "taskkill":
        pairs = zip(call.texts, call.texts[1:], strict=False)
        yield from _by_name(
            [
                name.split()[-1]
                for flag, name in pairs
                if flag.lower().lstrip("/-") in ("im", "fi") and name.strip()
            ]
        )
    elif call.program == "stop-process":
        names = call.parameter("name processname", slice(None))
        yield from _kill_piped(call)
        yield from _by_name([word.text for word in names])
    else:
        yield from _by_name(
            [word.text for word in call.operands("-u -U --user -s --signal -P")]
            or ([] if call.has("-P -l -F") else ["*"])
        )


def _kill_piped(call: Call) -> Findings:
    """`Get-Process node | … | Stop-Process` ends them all, unless a filter picks out the agent's own."""
    stages = [call.about(source) for source in call.part.fed_by + call.part.substituted]
    source = next((stage for stage in stages if stage.program == "get-process"), None)
    if source is None or source.parameter("id"):
        return
    condition = " ".join(text for stage in stages if stage.program == "where-object" for text in stage.texts)
    if not _PICKS_ONE_PROCESS.search(condition):
        names = [word.text for word in source.parameter("name", slice(None))]
        yield from _by_name(names or _PROCESS_NAME.findall(condition) or ["*"])


def _by_name(patterns: list[str]) -> Findings:
    for pattern in patterns:
        name = re.sub(
            r"(?:\.exe)?(?: +--?\w+)*$", "", pattern.lower().strip("*") or "*"
        )  # Not only `java -jar`.
        if "agaa" in name:
            yield Finding("own-config", "ends agaa-tui itself")
        elif name in _SHARED_PROCESSES or "antigravity" in name:
            yield Finding(
                "processes", f"ends every process that matches {shorten(pattern)}, not only the agent's"
            )


def _execution_policy(call: Call) -> Findings:
    if "process" not in (text.lower() for text in call.texts):
        yield Finding("system", "changes for good which scripts PowerShell will run")


def _lasting_variable(call: Call) -> Findings:
    if len(call.texts) > 2 and "process" not in call.texts[2].lower():
        yield Finding("system", "changes an environment variable for good")


def _container(call: Call) -> Findings:
    if not {"run", "create", "exec"} & set(call.texts):
        return
    if re.search(r"--privileged|--pid[= ]host|--cap-add[= ](?:all|sys_admin)", " ".join(call.texts), re.I):
        yield Finding("privilege", "starts a container with full rights over this machine")
    for word in call.values("-v --volume --mount"):
        found = re.search(r"(?:source|src)=([^,]+)|^(\w:[/\\][^:]*|\$env:[^:]+|[^:]+):", word.text)
        place = call.places.locate(found[1] or found[2], call.part.folder) if found else None
        if place and place.zone == "outside":
            exposed = is_system(place.path) and not word.text.endswith(":ro")
            if exposed or is_whole_home_or_drive(place.path) or is_credential_store(place.path):
                yield Finding("privilege", f"gives a container {shorten(place.path or '/')} of this machine")


def _apple_script(call: Call) -> Findings:
    script = "\n".join([*call.texts, call.part.stdin or ""])
    if "administrator privileges" in script.lower():
        yield Finding("privilege", "runs a script with an administrator's rights")
    if re.search(r"\b(?:shut down|restart|log out|empty (?:the )?trash|keystroke)\b", script, re.I):
        yield Finding("system", "controls the desktop through AppleScript")
    for command in re.findall(r'do shell script "((?:\\.|[^"\\])*)"', script):
        yield from call.nested(command, "bash")


INSPECTORS = [
    *hold("disk", "can erase or alter a disk or its backups", _DISKS),
    *hold("system", "changes the system rather than the project", _SYSTEM),
    *hold("processes", "ends every process", {"killall5": ""}),
    *hold("privilege", "hands out wider rights", {"setcap chroot nsenter": ""}),
    *for_programs("pkill killall taskkill stop-process", _kill_by_name),
    *for_programs("docker podman nerdctl", _container),
    ("kill", _kill),
    (".kill", _kill_piped),
    ("osascript", _apple_script),
    ("set-executionpolicy", _execution_policy),
    ("[environment]::setenvironmentvariable", _lasting_variable),
]
