package install

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// archiveVersion is the release of installedSeries that is downloaded.
const archiveVersion = "8.0.26"

// archivePath names MongoDB's archive for a platform, relative to the download
// site. On Linux, osRelease is the text of /etc/os-release.
func archivePath(goos, goarch, osRelease string) (string, error) {
	switch goos + "/" + goarch {
	case "darwin/arm64":
		return "osx/mongodb-macos-arm64-" + archiveVersion + ".tgz", nil
	case "darwin/amd64":
		return "osx/mongodb-macos-x86_64-" + archiveVersion + ".tgz", nil
	case "windows/amd64":
		return "windows/mongodb-windows-x86_64-" + archiveVersion + ".zip", nil
	case "linux/amd64":
		return linuxArchivePath("x86_64", osRelease)
	case "linux/arm64":
		return linuxArchivePath("aarch64", osRelease)
	}
	return "", fmt.Errorf("MongoDB publishes no build for %s/%s", goos, goarch)
}

func linuxArchivePath(arch, osRelease string) (string, error) {
	fields := map[string]string{}
	for line := range strings.Lines(osRelease) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		fields[name] = strings.Trim(value, `"'`)
	}
	id := fields["ID"]
	family := append(strings.Fields(fields["ID_LIKE"]), id)
	majorText, _, _ := strings.Cut(fields["VERSION_ID"], ".")
	major, _ := strconv.Atoi(majorText)
	// Oracle Linux says only that it is like Fedora.
	isRedHat := slices.Contains(family, "rhel") || slices.Contains(family, "fedora")

	// This build needs only glibc 2.35 and OpenSSL 3, which most distributions have.
	build := "ubuntu2204"
	switch {
	case id == "alpine":
		return "", errors.New("MongoDB publishes no build for Alpine Linux")
	case id == "ubuntu" && major >= 24:
		build = "ubuntu2404"
	case id == "ubuntu" && major == 20, id == "debian" && major == 11:
		build = "ubuntu2004"
	case id == "debian" && arch == "x86_64":
		build = "debian12"
	case id == "amzn" && major == 2:
		build = "amazon2"
	case id == "amzn":
		build = "amazon2023"
	case slices.Contains(family, "suse") && major == 15 && arch == "x86_64":
		build = "suse15"
	case isRedHat && major == 8:
		build = "rhel8"
	case isRedHat:
		build = "rhel93"
	}
	return fmt.Sprintf("linux/mongodb-linux-%s-%s-%s.tgz", arch, build, archiveVersion), nil
}
