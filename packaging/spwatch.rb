# Not yet tried: nobody has run Homebrew on this formula. To try it, put it in a tap and set
# HOMEBREW_SPWATCH_GIT to this repository's URL:  brew install --HEAD YOUR/TAP/spwatch
class Spwatch < Formula
  desc "Finds stalls in Mac and iOS apps from their signposts"
  head ENV.fetch("HOMEBREW_SPWATCH_GIT"), using: :git, branch: "main"

  depends_on "autoconf" => :build
  depends_on "automake" => :build
  depends_on "pkgconf" => :build
  depends_on "libyaml"
  depends_on macos: :ventura
  depends_on "pcre2"
  depends_on "simdjson"

  uses_from_macos "expat"
  uses_from_macos "zlib"

  def install
    system "autoreconf", "--install"
    system "./configure", *std_configure_args
    system "make", "install"
  end

  test do
    assert_match "2 passed, 0 failed", shell_output("#{bin}/spwatch check lanework")
  end
end
