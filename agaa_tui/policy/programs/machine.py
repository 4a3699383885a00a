"""Programs and cmdlets that tell about the machine and change nothing. rows.py explains the notation."""

from agaa_tui.policy.programs.rows import Inquiry, Program, Row, spelled, table

# Listing Win32_Product repairs the installed programs, and Win32_Environment has every variable.
_CLASS = r"win32_(?!product\b|\w*environment)\w+"
# `wmic process where name='x.exe' get processid,name /format:list`
_WMIC = rf"""(?ix) (?:process|os|cpu|logicaldisk|diskdrive|memorychip|computersystem|bios|path\ {_CLASS})
    (?:\ where\ [^\s/]+)? \ (?:get\ [\w, ]+|list\ brief) (?:\ /(?:value|format:(?:list|csv|table)))?"""
_SHAPES = {
    "class": f"(?ix){_CLASS}",
    "query": rf"(?ix) select\ [\w*, ]+\ from\ {_CLASS} (?:\ where\ .*)?",
    "format": r"\+.*",
    "columns": r"[auxwf]+|\d+",  # With `e`, ps prints each process's environment.
    "loopback": r"localhost|127\.0\.0\.1",
    "protocol": "(?i)tcp|udp",
}

ROWS: list[Row] = [
    *table("""
        pwd: -LP
        whoami|nproc|sw_vers|groups|locale|tty|clear|cal|jobs|ifconfig|lscpu|lsusb|vm_stat:
        timedatectl|hostnamectl|lsmod|w|who:
        uptime: -ps
        id: -ugGn
        uname: -amnoprsv
        hostname: -fsiI
        lsb_release: -acdrs
        lsblk: -afmp -o=
        lspci: -knv
        free: -hmgk
        date: -uRI -d= --utc --iso-8601 format
        df: -hHkmiT text*
        ps: -aAefFlwxu -opCU= --sort= --no-headers --forest columns*
        top: -bc -nlop=
        pgrep: -aflxinc -u= name
        lsof: -nPt -isp= name*
        ss|netstat: -altunpoerb46 protocol
        which|whereis|type: -apt name*
        ping: -cnw=number loopback!
        sleep: number
        seq: -w -s= number*
    """).where(shapes=_SHAPES, complete=True),
    # PowerShell divides the fields of --query-gpu at their commas.
    Program("nvidia-smi", "-L --query-gpu= --format=", "name*", complete="!*, --query-gpu"),
    Inquiry("tmux", "ls list-sessions -V"),
    *table("""
        tasklist: /v /svc /nh /fi= /fo=
        ipconfig: /all
        whoami: /groups /priv /user
        ver|vol|systeminfo|cls:
        timeout: /t=number /nobreak number
        chcp: number
    """).where(style="slash", complete=True),
    Program("date|time", "/t", style="slash", complete="/t"),
    Program("schtasks", "/query /v /nh /tn= /fo=", style="slash", complete="/query"),
    Program("wmic", "", "text*", "plain", complete=spelled(_WMIC)),
    *table("""
        get-host|get-computerinfo|get-timezone|get-culture|get-job|get-disk|get-physicaldisk|get-uptime:
        get-hotfix|get-netfirewallprofile|get-partition|get-netroute|get-localuser:
        get-executionpolicy: -List -Scope=
        get-date: -Date= -Format= -UFormat= Date
        start-sleep: -Seconds|-s= -Milliseconds|-m= Seconds
        get-command: -Name=names -CommandType= -All -Module=name -Syntax Name
        get-module: -Name=names -ListAvailable Name
        get-help|get-alias|get-appxpackage|get-netadapter: -Name=name Name
        get-process|get-service: -Name|-ProcessName= -Id= -DisplayName= -IncludeUserName Name
        get-psdrive|get-volume: -Name|-DriveLetter= -PSProvider= Name
        get-scheduledtask|get-scheduledtaskinfo: -TaskName= -TaskPath= TaskName
        get-ciminstance|get-wmiobject: -ClassName|-Class=class -Query=query -Filter= -Property= ClassName
        get-nettcpconnection|get-netudpendpoint: -LocalPort= -RemotePort= -LocalAddress= -State=
            -OwningProcess=
        get-netipaddress|get-netipconfiguration: -AddressFamily= -InterfaceAlias=
        get-winevent|get-eventlog: -LogName= -MaxEvents= -Newest= -EntryType= -Source= LogName
        get-pnpdevice: -Class= -FriendlyName= -Status= -PresentOnly
    """).where(style="cmdlet", shapes=_SHAPES, complete=True),
]
