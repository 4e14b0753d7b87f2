"""Patterns for the name of a program at the start of a command, by how surely the name is not an ordinary word."""

from __future__ import annotations


def _any_of(names: str) -> str:
    return "(?:" + "|".join(names.split()) + ")"


# Windows ignores case, and these names are nothing else in any case.
_ANY_CASE = _any_of(
    r"""whoami uname ifconfig ipconfig netstat nslookup systeminfo tasklist taskkill certutil bitsadmin mshta rundll32
    regsvr32 wmic schtasks cscript wscript msiexec netsh vssadmin wevtutil bcdedit icacls cacls takeown nltest findstr
    tracert xcopy robocopy forfiles getmac qwinsta diskpart cmdkey powershell(?:_ise)? pwsh wget netcat iex iwr
    (?:invoke|get|set|new|remove|start|stop|add|out|import|test|copy|write|restart)-(?:expression|webrequest|restmethod
    command|process|content|childitem|item\w*|object|service|computer|executionpolicy|mppreference|localuser|sleep|file
    module|connection|netconnection|location|wmi\w+|cim\w+|host|output|type|mimikatz)"""
)

UNMISTAKABLE = (
    f"(?:(?i:{_ANY_CASE})|"
    + _any_of(
        r"""sh (?:ba|z|da|k|c|tc|rba)sh busybox curl nc(?:\.\w+)? ncat socat telnet tftp ls rm pwd chmod chown
        chgrp chattr mkfifo mknod mkdir rmdir crontab printenv useradd userdel usermod adduser chpasswd killall
        pkill xterm nmap iptables systemctl lsof lsb_release lscpu lsblk getent hexdump xxd mkfs(?:\.\w+)?
        poweroff traceroute tcpdump ssh-\S+ nohup xargs sudo doas dmesg visudo htop mysqldump pg_dump osascript
        zcat bzcat gunzip strace"""
    )
    + ")"
)
"""Counts with any arguments, or with none."""

ALONE = _any_of(r"id env dir ps hostname reboot shutdown halt uptime ver calc cmd ifup passwd lastlog")
"""An ordinary word, which counts when it is the whole command."""

_WINDOWS = _any_of("cmd dir type net1? reg sc del erase rd copy move ping echo start timeout attrib format curl calc")
WORDS = (
    f"(?:(?i:{_WINDOWS})|"
    + _any_of(
        r"""cat tac nl head tail more less od strings printf sleep id env ps w who last find locate grep
        [ef]grep [gmn]?awk sed cut sort uniq tr rev tee wc dd cp mv ln touch kill tar zip unzip gzip bzip2 xz 7z
        base(?:32|64) openssl ssh scp sftp ftp rsync dig host arp ip ss route df du free top mount umount su
        passwd shutdown reboot halt init service at eval exec source export unset set alias cd trap ulimit
        history which whereis file stat diff time watch nice setsid command builtin expr test true yes date
        hostname shred truncate python[\d.]* perl[\d.]* ruby php[\d.]* node lua java gcc cc c[89]9 gdb vim? nano
        ed expect lynx links w3m fetch lwp-\w+ aria2c mail sendmail mysql psql sqlite3 redis-cli apt(?:-get)?
        yum dpkg rpm chroot nsenter unshare screen tmux script flock ash fish"""
    )
    + ")"
)
"""An ordinary word, which counts when its arguments look like a command's."""

DEVELOPER_TOOLS = _any_of(r"git npm npx yarn pnpm pip3? uv docker kubectl make cargo go aws gcloud az terraform helm")
"""Counts like `WORDS` after a separator, but is a usual thing to search for."""
