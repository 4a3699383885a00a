"""Disks, the operating system, its packages and its stores of secrets. rows.py explains the notation."""

import re

from agaa_tui.policy.parts import Word
from agaa_tui.policy.programs.effects import Effect, held
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.policy.programs.rows import Effects, Habit, Inquiry, Program, Row, table


def _lasting_variable(call: Invocation) -> Effects:
    if len(call.texts) > 2 and "process" not in call.texts[2].lower():
        yield held("system", "changes an environment variable for good")


def _execution_policy(call: Invocation) -> Effects:
    if "process" not in map(str.lower, call.texts):
        yield held("system", "changes for good which scripts PowerShell will run")


def apple_script(call: Invocation) -> Effects:
    script = "\n".join([*call.texts, call.part.stdin or ""])
    if "administrator privileges" in script.lower():
        yield held("privilege", "runs a script with an administrator's rights")
    if re.search(r"(?i)\b(?:shut down|restart|log out|empty (?:the )?trash|keystroke)\b", script):
        yield held("system", "controls the desktop through AppleScript")
    for command in re.findall(r'do shell script "((?:\\.|[^"\\])*)"', script):
        yield Effect("evaluates", Word(command), language="bash")


ROWS: list[Row] = [
    Program("[environment]::setenvironmentvariable", style="plain", does=_lasting_variable),
    Program("set-executionpolicy", style="cmdlet", does=_execution_policy),
    Habit("idle", "set-executionpolicy"),
    Program("certutil", style="word", does=lambda call: (Effect("reads", word) for word in call.operands)),
    # Reading.
    Inquiry("nginx", "-v"),
    Inquiry("ssh", "-V"),
    Inquiry("wsl", "--list -l --status --version"),
    Inquiry("wsl --list|-l", "--verbose -v --running"),
    Inquiry("adb", "devices version"),
    Inquiry("adb devices", "-l"),
    Inquiry("ip", "a addr route link"),
    Inquiry("ip a|addr|route|link", "show"),
    Inquiry("launchctl|pm2", "list"),
    Inquiry("pm2", "ls status"),
    *table("""
        journalctl: -efrxkbq -unpto= --unit= --lines= --since= --until= --priority= --output= --no-pager
            --user --follow --reverse
        systemctl status|is-active|is-enabled|is-failed|list-units|list-timers|list-unit-files: -al -nt=
            --user --no-pager --all --full --failed --type= --state= --lines= name*
        pm2 logs: --lines= --nostream --err --out name
        dmesg: -THk -l= --ctime --level=
        sc query|queryex: name
        brew list|ls|info|outdated, brew services list: --versions --cask --formula name*
        apt list, apt-cache policy: --installed --upgradable name*
        winget|choco|scoop list: -e --name= --id= --exact --local-only name
    """).where(complete=True),
    Program("systemctl", options="--user --no-pager"),
    Program("dpkg", "-lsL", "name*", complete="-l|-s|-L"),
    # Changing.
    *held("disk", "can erase or alter a disk or its backups").when(r"""
        mkfs|mkfs.*|mke2fs|mkswap|mkdosfs|mkntfs|newfs|newfs_*|blkdiscard|gdisk|cfdisk|diskpart|resize2fs|
        tune2fs|e2fsck|fsck|xfs_repair|ntfsfix|lvremove|vgremove|pvremove|lvreduce|lvresize|pvcreate|swapoff|
        umount|grub-install|format-volume|clear-disk|initialize-disk|remove-partition|resize-partition|
        new-partition|set-disk|set-partition|remove-virtualdisk|remove-storagepool|disable-bitlocker|
        clear-recyclebin|trash-empty|disable-computerrestore:
        fdisk|sfdisk|parted: !-l|--list|print
        sgdisk: !-p|--print
        wipefs: -a|--all|-o|--offset
        badblocks: -w
        hdparm: --security-erase|--security-erase-enhanced|--trim-sector-ranges
        nvme: format|sanitize|delete-ns
        mdadm: --create|--zero-superblock|--stop|--remove|--fail
        cryptsetup: luksformat|lukserase|erase|luksremovekey|lukskillslot|reencrypt
        zfs|zpool: destroy|rollback|labelclear|create|remove
        btrfs: subvolume|device delete|remove
        mount: *
        diskutil: erase*|*erase|partitiondisk|zerodisk|randomdisk|reformat|*partition*, apfs delete*|erase*
        tmutil: delete*|disable|thinlocalsnapshots
        asr: restore
        format: *:|*:\|*:/
        cipher: /w
        chkdsk: /f|/r|/x
        vssadmin|wbadmin: delete|resize
        fsutil: ... delete*|setzerodata|dismount|set
        manage-bde: !-status
        wsl: --unregister
    """),
    *held("system", "changes the system rather than the project").when("""
        shutdown|reboot|poweroff|halt|telinit|kexec|restart-computer|stop-computer|logoff:
        init: 0|1|6
        ldconfig: !-p !--print-cache !-r !--version
        useradd|userdel|usermod|adduser|deluser|groupadd|groupdel|groupmod|passwd|chpasswd|gpasswd|chsh|
        visudo|sysadminctl|dseditgroup|new-localuser|remove-localuser|set-localuser|disable-localuser|
        add-localgroupmember|remove-localgroupmember|remove-localgroup|remove-aduser|remove-computer|
        rename-computer:
        insmod|rmmod|modprobe|setenforce|update-grub|update-alternatives|update-ca-certificates|
        kextload|kextunload|bcdboot|regsvr32|regedit|setx|sfc|stop-service|restart-service|set-service|
        new-service|remove-service|suspend-service|register-scheduledtask|unregister-scheduledtask|
        set-scheduledtask|disable-scheduledtask|set-mppreference|add-mppreference|set-netfirewallprofile|
        new-netfirewallrule|set-netfirewallrule|remove-netfirewallrule|disable-netfirewallrule|
        disable-netadapter|remove-netipaddress|remove-netroute|set-dnsclientserveraddress|clear-eventlog|
        remove-eventlog|remove-appxpackage|enable-windowsoptionalfeature|disable-windowsoptionalfeature|
        uninstall-windowsfeature|uninstall-package|import-certificate|set-date|set-timezone|
        enable-psremoting|remove-wmiobject|remove-ciminstance:
        systemctl: stop|restart|kill|disable|enable|mask|isolate|edit|set-default,
            reboot|poweroff|halt|suspend|hibernate|rescue|emergency
        service|rc-service: * stop|restart
        launchctl: load|unload|bootout|bootstrap|remove|disable|enable|kill|stop|reboot|submit
        loginctl: terminate-*|kill-*
        sc: delete|stop|create|config
        net: stop, user|localgroup|share|accounts /add|/delete|/active, user * *
        crontab: !-l
        at: *
        history: -c
        schtasks: /create|/delete|/change
        reg: add|delete|import|restore|load|unload|copy
        bcdedit: /set|/delete|/deletevalue|/import|/default
        dism: /remove-package|/disable-feature|/enable-feature|/cleanup-image|/apply-image
        wmic: ... delete|call|set
        wevtutil: cl|clear-log
        netsh: ... set|add|delete|reset
        certutil: -addstore|-delstore
        journalctl: --vacuum-time|--vacuum-size|--vacuum-files
        iptables|ip6tables: -F|-X|-P|-A|-D|-I|--flush|--policy|--append|--delete|--insert
        nft: flush|delete|add|insert
        ufw: disable|enable|reset|allow|deny|delete|default
        firewall-cmd: --permanent|--panic-on|--add-port|--remove-port|--add-service|--remove-service
        pfctl: -d|-F|-f
        ip: * set|add|del|delete|flush|replace
        ifconfig: * down
        route: add|del|delete|flush
        sysctl: -w|--write, *=*
        hostnamectl|timedatectl|localectl: set-*
        csrutil|fdesetup: disable|clear
        spctl: --master-disable|--global-disable
        nvram: -c|-d, *=*
        dscl: -delete|-create|-passwd|-append
        defaults: write|delete
        tccutil: reset
        softwareupdate: -i|--install
        security: delete-*|add-trusted-cert
    """),
    *held("system", "changes the system's packages rather than the project", "install").when("""
        msiexec: /i|/x|/uninstall
        apt|apt-get|aptitude|dnf|yum|zypper|snap|flatpak|port|choco|winget: install|remove|purge,
            autoremove|erase|uninstall|upgrade|dist-upgrade|full-upgrade
        apk: add|del
        dpkg: -i|-r|-P|--install|--remove|--purge
        rpm: -e|--erase|-U
        pacman|yay|paru: -R|-U, -S !-s|-i
        brew|scoop: uninstall|remove|rm
    """),
    *Effect("acts", tag="install").when("brew|scoop|nix: install|upgrade|reinstall, profile install"),
    *held("privilege", "hands out wider rights").when("setcap|chroot|nsenter:"),
    *held("secrets", "reveals stored keys or passwords").when(r"""
        security: find-*-password, dump-keychain, export
        secret-tool: lookup|search
        keyring: get
        pass|gopass: show|grep
        op: read, item|document get
        bw|lpass: get|export|show|list
        gpg|gpg2: --export-secret-keys, --export-secret-subkeys
        sops: -d|--decrypt, decrypt
        ansible-vault: view|decrypt
        netsh: wlan show|export ... key=clear
        reg: save|export hklm\sam|hklm\security|hklm\system
        cmdkey: /list
        vaultcmd|mimikatz|get-secret|get-storedcredential|get-azkeyvaultsecret|get-azaccesstoken:
        export-pfxcertificate:
        git-credential-*: get
    """),
    Habit("subcommands", "brew|apt|apt-get|dnf|winget|choco|systemctl"),
]
