# Not yet tried: nobody has run Homebrew on this formula. To try it, link to this file from a tap's
# Formula folder, and it builds the main branch of this clone:  brew install --HEAD YOUR/TAP/spwatch
# A copy of the file needs HOMEBREW_SPWATCH_GIT set to the repository's URL while it installs.
class Spwatch < Formula
  desc "Finds stalls in Mac and iOS apps from their signposts"
  checkout = File.expand_path("../..", File.realpath(__FILE__))
  head ENV.fetch("HOMEBREW_SPWATCH_GIT", "file://#{checkout.gsub(" ", "%20")}"), using: :git, branch: "main"

  depends_on "autoconf" => :build
  depends_on "automake" => :build
  depends_on "pkgconf" => :build
  depends_on "libyaml"
  depends_on macos: :ventura
  depends_on "pcre2"
  depends_on "simdjson"
  depends_on "utf8proc"

  uses_from_macos "expat"
  uses_from_macos "zlib"

  def install
    odie "Set HOMEBREW_SPWATCH_GIT to the URL of spwatch's repository." unless File.exist?("configure.ac")

    system "autoreconf", "--install"
    system "./configure", *std_configure_args
    system "make", "install"
  end

  test do
    assert_match " passed, 0 failed", shell_output("#{bin}/spwatch check lanework")
  end
end
