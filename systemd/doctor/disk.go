package doctor

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"gavel/systemd"
)

const (
	// fullDisk is where gavel refuses submissions by default.
	fullDisk  = 128 << 20
	tightDisk = 2 << 30
	// slowSync is a wait that people notice, since each submission is synced before its answer.
	slowSync = 100 * time.Millisecond
)

func (e exam) disk(context.Context) []Finding {
	dir := e.Data
	var disk unix.Statfs_t
	for unix.Statfs(dir, &disk) != nil && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return append([]Finding{room(e.Data, disk.Bavail*uint64(disk.Bsize)), e.writing(dir)}, fileSystem(uint32(disk.Type))...)
}

const moveData = "Set server.data to a folder on a local disk."

func room(data string, free uint64) Finding {
	f := found("Free space", OK, "%s is free for %s.", humanize.IBytes(free), data)
	switch {
	case free < fullDisk:
		f.Status = Failed
	case free < tightDisk:
		f.Status = Warning
	default:
		return f
	}
	return f.fix("Make room on that disk, or set server.data to a folder on a larger one.", "sudo du -xh -d 2 "+shellWord(data)+" /var | sort -h | tail")
}

// writing times a synced write, the best of three.
func (e exam) writing(dir string) Finding {
	best := time.Hour
	file, err := os.CreateTemp(dir, ".doctor-")
	if err == nil {
		err = os.Remove(file.Name())
		for range 3 {
			started := time.Now()
			_, writeErr := file.Write(make([]byte, 4096))
			err, best = errors.Join(err, writeErr, file.Sync()), min(best, time.Since(started))
		}
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return e.mendWriting(e.Data, err)
	}
	f := found("Writing", OK, "A write reaches the disk in %.1f ms.", best.Seconds()*1000)
	if best > slowSync {
		f.Status = Warning
		return f.fix("Keep the data on an SSD, or stop what else uses this disk.", "")
	}
	return f
}

// homes matches the folders that ProtectHome keeps from the system's service, whatever their modes.
var homes = regexp.MustCompile(`^/(home|root|run/user)(/|$)`)

func (h host) mendWriting(data string, err error) Finding {
	owner := strconv.Itoa(os.Geteuid())
	if account, err := user.LookupId(owner); err == nil {
		owner = account.Username
	}
	failure, folder := found("Writing", Failed, "%v", err), shellWord(data)
	give := "sudo mkdir -p " + folder + " && sudo chown -R " + owner + ": " + folder
	switch hardened := h.inService() && !h.underUser(); {
	case hardened && homes.MatchString(data):
		return failure.fix("The service cannot see home folders. Move the data to a folder such as /srv/gavel, and set server.data to it.", "")
	case hardened && errors.Is(err, unix.EROFS):
		const dropIns = "/etc/systemd/system/gavel.service.d"
		return failure.fix("Let the service write there: under [Service], add ReadWritePaths= and the folder.", give+" && sudo mkdir -p "+dropIns+
			` && printf '[Service]\nReadWritePaths=%s\n' `+shellWord(systemd.Quote(data))+" | sudo tee "+dropIns+"/data.conf && sudo systemctl daemon-reload")
	case errors.Is(err, fs.ErrPermission):
		return failure.fix("Give the folder to gavel's user.", give)
	}
	return failure.fix("See whether the disk is full or failing.", "df -h "+folder+"; sudo dmesg | tail")
}

func fileSystem(kind uint32) []Finding {
	switch kind {
	case unix.TMPFS_MAGIC, unix.RAMFS_MAGIC:
		return []Finding{found("File system", Failed, "The data is in memory, and a reboot will erase it.").fix(moveData, "")}
	case unix.OVERLAYFS_SUPER_MAGIC:
		return []Finding{found("File system", Warning, "The data is in an overlay, and may vanish with its container or live system.").
			fix("Mount a volume on the data folder.", "")}
	case unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.V9FS_MAGIC:
		return []Finding{found("File system", Warning, "The data is on a network share, where locks and syncs may not hold.").fix(moveData, "")}
	}
	return nil
}
