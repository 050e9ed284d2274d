package systemd

import (
	"errors"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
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

// ActsForService reports whether this machine has the system's service, and the caller is root or its account.
func ActsForService() bool {
	if !exists(SystemConfig) {
		return false
	}
	uid, _, _ := AccountIDs()
	return os.Geteuid() == 0 || os.Geteuid() == uid
}

// HandBack gives what root has made in a data folder to the folder's owner, who could not use it otherwise.
// It follows no link, and leaves alone a folder that holds no store.
func HandBack(data string) error {
	if os.Geteuid() != 0 || !exists(filepath.Join(data, "gavel.db")) {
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
