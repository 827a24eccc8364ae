"""The calls of Windows' own API that the modules beside this one need. They raise OSError."""

import msvcrt
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pywintypes
import win32api
import win32con
import win32file
import win32job
import win32security
import winerror

assert sys.platform == "win32"  # So that type checkers skip the rest elsewhere.

_PERMISSIONS = win32security.DACL_SECURITY_INFORMATION
_SDDL = win32security.SDDL_REVISION_1
_LIMITS = win32job.JobObjectExtendedLimitInformation
_TICKS_PER_SECOND = 10**7


@contextmanager
def _os_errors() -> Iterator[None]:
    try:
        yield
    except pywintypes.error as error:
        if error.winerror == winerror.ERROR_LOCK_VIOLATION:
            raise BlockingIOError from None
        raise OSError(0, error.strerror, None, error.winerror) from None


@_os_errors()
def private_permissions() -> str:
    """In SDDL: all rights for this user, the system and administrators, and none inherited."""
    token = win32security.OpenProcessToken(win32api.GetCurrentProcess(), win32con.TOKEN_QUERY)
    user, _ = win32security.GetTokenInformation(token, win32security.TokenUser)
    holders = win32security.ConvertSidToStringSid(user), "SY", "BA"
    return "D:P" + "".join(f"(A;;FA;;;{holder})" for holder in holders)


@_os_errors()
def permissions_of(path: Path) -> str:
    descriptor = win32security.GetFileSecurity(str(path), _PERMISSIONS)
    to_text = win32security.ConvertSecurityDescriptorToStringSecurityDescriptor
    return str(to_text(descriptor, _SDDL, _PERMISSIONS))


@_os_errors()
def set_permissions(path: Path, permissions: str) -> None:
    descriptor = win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(
        permissions, _SDDL
    )
    win32security.SetFileSecurity(str(path), _PERMISSIONS, descriptor)


@_os_errors()
def create_file(path: Path, permissions: str) -> None:
    """The file has them from its first moment. Raises FileExistsError."""
    attributes = pywintypes.SECURITY_ATTRIBUTES()
    attributes.bInheritHandle = False
    attributes.SECURITY_DESCRIPTOR = (
        win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(permissions, _SDDL)
    )
    sharing = win32con.FILE_SHARE_READ | win32con.FILE_SHARE_WRITE | win32con.FILE_SHARE_DELETE
    win32file.CreateFile(
        str(path), win32con.GENERIC_WRITE, sharing, attributes, win32con.CREATE_NEW, 0, None
    ).Close()


@_os_errors()
def lock(descriptor: int, exclusive: bool) -> None:
    """Locks the file's first byte, which need not exist. Only a shared lock is waited for."""
    flags = win32con.LOCKFILE_EXCLUSIVE_LOCK | win32con.LOCKFILE_FAIL_IMMEDIATELY
    handle = msvcrt.get_osfhandle(descriptor)
    win32file.LockFileEx(handle, flags if exclusive else 0, 1, 0, pywintypes.OVERLAPPED())


class Job:
    """A process and all that it starts from now on, even those whose parents have exited."""

    @_os_errors()
    def __init__(self, pid: int) -> None:
        self._handle = win32job.CreateJobObject(None, "")
        rights = win32con.PROCESS_SET_QUOTA | win32con.PROCESS_TERMINATE
        win32job.AssignProcessToJobObject(self._handle, win32api.OpenProcess(rights, False, pid))

    def limit(self, memory_bytes: int, seconds: int) -> None:
        """Each process's memory and processor time."""
        flags = win32job.JOB_OBJECT_LIMIT_PROCESS_MEMORY | win32job.JOB_OBJECT_LIMIT_PROCESS_TIME
        self._set_limits(flags, memory_bytes, seconds)

    def end_with_this_process(self, should: bool) -> None:
        self._set_limits(win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE if should else 0)

    def kill(self) -> None:
        with suppress(pywintypes.error):
            win32job.TerminateJobObject(self._handle, 1)

    @_os_errors()
    def _set_limits(self, flags: int, memory_bytes: int = 0, seconds: int = 0) -> None:
        limits = win32job.QueryInformationJobObject(self._handle, _LIMITS)
        limits["ProcessMemoryLimit"] = memory_bytes
        limits["BasicLimitInformation"] |= {
            "LimitFlags": flags,
            "PerProcessUserTimeLimit": seconds * _TICKS_PER_SECOND,
        }
        win32job.SetInformationJobObject(self._handle, _LIMITS, limits)
