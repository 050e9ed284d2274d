package systemd

import (
	"errors"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"

	"gavel/store/disk"
)

// AccountIDs returns the user and group of the system's service.
func AccountIDs() (uid, gid int, err error) {
	account, err := user.Lookup(Account)
	if err != nil {
		return 0, 0, err
	}
	uid, _ = strconv.Atoi(account.Uid) // On Linux they are numbers.
	gid, _ = strconv.Atoi(account.Gid)
	return uid, gid, nil
}

// IsRoot reports whether root runs this process.
func IsRoot() bool { return os.Geteuid() == 0 }

// ActsForService reports whether this machine has the system's service, and the caller is root or its account.
func ActsForService() bool {
	if !exists(SystemConfig) {
		return false
	}
	uid, _, _ := AccountIDs()
	return IsRoot() || os.Geteuid() == uid
}

// HandBack gives what root has made in a data folder to the folder's owner, who could not use it otherwise.
// It follows no link, and leaves alone a folder that holds no store.
func HandBack(data string) error {
	if !IsRoot() || !exists(filepath.Join(data, disk.Database)) {
		return nil
	}
	root, err := os.OpenRoot(data)
	if err != nil {
		return err
	}
	defer root.Close()
	folder, err := root.Stat(".")
	if err != nil {
		return err
	}
	uid, gid := ownerOf(folder)
	if uid == 0 && data == SystemData {
		uid, gid, _ = AccountIDs() // Without the account it stays root's.
	}
	if uid == 0 {
		return nil
	}
	return fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if err == nil {
			if owner, _ := ownerOf(info); owner == 0 {
				err = root.Lchown(path, uid, gid)
			}
		}
		if errors.Is(err, fs.ErrNotExist) { // A running server has removed it.
			return nil
		}
		return err
	})
}

func ownerOf(info fs.FileInfo) (uid, gid int) {
	stat := info.Sys().(*syscall.Stat_t)
	return int(stat.Uid), int(stat.Gid)
}
