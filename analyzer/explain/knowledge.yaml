# What spwatch knows of Apple's frameworks and of common libraries. It is compiled in.
#
# A frame fits an entry if it fits any of these lists of PCRE2 patterns. A list may hold lists.
#   symbols  match the start of its symbol, without a leading "specialized" or "merged"
#   in       restricts `symbols` to these images; a frame with no image passes
#   images   match the whole name of its image
#   files    match anywhere in its source path
#   paths    match the start of its image's path

# ---- Whose code

# An app in a simulator has Library/Developer/CoreSimulator in its path too, but not at the start.
system_paths:
  paths: ['/usr/(lib|bin|sbin|libexec)/', '/s?bin/', '/System/(?!Volumes/Data/)', '/Library/(Apple|Developer)/',
          '/Developer/', '/private/preboot/', '.*\.simruntime/', '/Applications/Xcode.*\.app/Contents/']

# `sample` hides the middle of such a path. It is the system's, unless it is the executable or has source lines.
hidden_paths:
  paths: ['/Volumes/\*/']

# For input that gives no paths.
system_images:
  images: [
    'dyld(_sim)?', 'kernel(\..*)?', 'mach_kernel', 'com\.apple\..*', 'Apple\w+', 'AGX\w+', 'AMD\w+', 'IO[A-Z]\w+',
    'lib(system|swift|dispatch|objc|c\+\+|stdc\+\+|dyld|xpc|sqlite3|icu|xml2|xslt|z\.|bz2|compression|archive)\S*',
    'lib(corecrypto|commonCrypto|network|boringssl|resolv|cache|copyfile|removefile|quarantine|unwind|iconv)\S*',
    'lib(JPEG|Png|GIF|TIFF|JP2|Font\w+|GL\w*|GPU\w+|BLAS|LAPACK|BNNS|vDSP|vMisc|RIP|CG\w+|MobileGestalt)\.\S*',
    'lib(Accessibility|Audio\w+|Embedded\w+|MainThreadChecker|BacktraceRecording|RPAC|Logredirect|cups)\.\S*',
    'Core(Foundation|Graphics|Text|Data|Image|Video|Media\w*|Audio\w*|Services\w*|Location|ML|UI|AutoLayout|Motion)',
    'Core(Bluetooth|Spotlight|Telephony|Haptics|WLAN|WiFi|SVG|Display|Analytics|Symbolication|NLP|Transferable)',
    'Foundation\w*', 'AppKit', 'UIKit\w*', 'UIFoundation', 'SwiftUI\w*', 'SwiftData', 'AttributeGraph', 'RenderBox',
    'Combine', 'Observation', 'Charts', 'QuartzCore', 'HIToolbox', 'HIServices', 'SkyLight', 'CarbonCore', 'AE',
    'GraphicsServices', 'UpdateCycle', '(Front|Base|Running|Back|Spring)Board\w*', 'BoardServices', 'ViewBridge',
    'LaunchServices', 'IconServices', 'DesktopServicesPriv', 'FileProvider', 'CloudDocs', 'Metadata', 'FSEvents',
    'Security\w*', 'LocalAuthentication', 'CryptoKit', 'TCC', 'CFNetwork', 'Network(Extension)?', 'CFOpenDirectory',
    'SystemConfiguration', 'ImageIO', 'ColorSync', 'vImage', 'Accelerate', 'PDFKit', 'Metal\w*', 'MPS\w+', 'OpenGL\w*',
    'GLEngine', '(Scene|Sprite|Reality|AR|Map|Vector|Cloud|Store|Event|Health|Pass|Widget|Game|Pencil|Tip)Kit',
    'AV(Foundation|Kit|FCore|FAudio|FCapture)', 'Audio(Toolbox\w*|Session)', '(Media|Video)Toolbox', 'caulk', 'Media\w+',
    'Web(Kit\w*|Core)', 'JavaScriptCore', 'Contacts\w*', 'Photos\w*', 'Vision', 'Espresso', 'NaturalLanguage', 'Speech',
    'Text(Input\w*|ToSpeech)', 'UserNotifications', 'UniformTypeIdentifiers', 'AXRuntime', 'UIAccessibility',
    'Accessibility\w*', 'AppleScript', 'OpenScripting', 'ScreenCaptureKit', 'ServiceManagement', 'QuickLook\w*',
    'XCTest\w*', 'XCTAutomationSupport', 'LoggingSupport', 'DiskArbitration', 'Symbolication']

# The group is the dependency's name.
dependencies:
  files: ['(?:SourcePackages|\.build)/checkouts/(?<name>[^/]+)',
          '(?:^|/)(?:Pods|Carthage/Checkouts|Carthage|node_modules)/(?<name>[^/]+)',
          '\.cargo/(?:registry/src/[^/]+|registry|git/checkouts)/(?<name>[^/]+)']

# Languages' runtimes and standard libraries, which may be linked into the app itself.
runtimes:
  symbols: [
    '(<&?(mut )?|\w+ )?(std|core|alloc|__gnu_cxx|absl|boost|folly)::', '__?rust_', 'rust_(begin_unwind|panic)',
    '<?(tokio|futures(_\w+)?|parking_lot(_core)?|lock_api|crossbeam(_\w+)?|rayon(_core)?|mio|async_(std|io)|smol)::',
    '<?(serde(_\w+)?|regex(_\w+)?|pollster|once_cell|hashbrown|objc2?(_\w+)?|block2?|dispatch2?|flume|tao|wry|winit|tauri(_\w+)?)::',
    '_?Py[A-Z_]\w*', 'py(main|run)_', '(method|cfunction|function|slot_tp|builtin)_\w*call',
    'runtime\.[a-z]\w*(\.abi0)?$', '(v8|node|blink|electron|facebook|hermes|dart|flutter|fml|WTF|JSC)::', 'uv_\w+$',
    'Builtins_', 'mono_\w+$', 'kfun:kotlin', 'rb_\w+$', 'lua[A-Z_]\w*$',
    '(static |closure #\d+ in )*(Array|ContiguousArray|Dictionary|Set|Sequence|Collection|MutableCollection)[.<]',
    '(static )?(_Array\w*|_ContiguousArray\w*|_Native(Dictionary|Set)|__RawDictionaryStorage|IndexingIterator)[.<]']
  images: ['Qt\d?[A-Z]\w+', 'Python\d*', 'libpython.*', 'libnode.*', 'Flutter(MacOS)?', 'hermes', 'libjvm.*']
  files: ['^/rustc/', '/usr/include/c\+\+/']

# Never named. So is the frame under `start`, and a function that only the compiler wrote.
plumbing:
  symbols: [
    '_?main$', 'start(_sim)?$', 'async_Main', '__debug_main', '.*\$main\(\)', '.*static .*\.main\(\)$',
    '(reabstraction |dispatch |vtable |non-virtual |virtual )?thunk (for|of|to|helper) ', 'partial apply ',
    'protocol witness for ', '@(non)?objc ', 'DYLD-STUB\$\$', 'objc_msgSend\$', 'outlined ', '_?OUTLINED_FUNCTION_',
    '__swift_', '__(copy|destroy)_helper_block', 'type metadata ', 'lazy protocol witness ', 'destroy for ',
    '(initialize|assign)With(Copy|Take) for ', '(get|store)EnumTagSinglePayload ', 'key path (getter|setter) for ',
    '<deduplicated_symbol>', '\?\?\?', '.*\.__derived_\w+\(']
  files: ['@__swiftmacro_']

# Never named either: they only pass a call on, or take a lock for their caller.
helpers:
  symbols: [
    '(take|drop)_gil', 'Py(Eval_(Restore|Acquire)Thread|GILState_Ensure)',
    '.*[Ss]wizzl', '(-\[\S+ \w*|[\w.]+\.)sendEvent[:(]', '(static )?[\w.<>]+\.with\w*Lock\w*[<(]',
    '[\w.:<>]*(Lock|Locked|Mutex|Protected|Atomic|Synchronized)(<.*>)?(\.|::)(lock|read|write|sync|around|withValue)\w*\b',
    '(static )?[\w.<>]*\b(synchronized|locked)[<(]', '(static )?(OS_dispatch_queue|DispatchQueue)\.\w*[sS]ync\w*[<(]']

# ---- Threads and their loops

# Where a thread or a queue starts its work.
thread_entries:
  symbols: ['start(_wqthread|_sim)?$', 'thread_start', '_pthread_(wqthread|start|body)', '_?dispatch_', 'swift_job_run',
            'swift::runJob', 'completeTask', '__NSThread__(start|main|block_start)__', '__NSOPERATION_IS_',
            '__NSOQSchedule', '__NSBLOCKOPERATION_IS_', '-\[(__)?NS(Block)?Operation\w* (start|main|_start:)\]']

# The outermost frame of the dispatch pool's threads.
pool:
  symbols: ['start_wqthread', '_pthread_wqthread']

# Functions that run an event loop.
loops:
  symbols: ['(NS|UI)ApplicationMain$', '-\[(NS|UI)Application _?run\]', '_{0,2}CFRunLoopRun', 'GSEventRun',
            '-\[NSRunLoop\S* run', 'RunApplicationEventLoop', 'Q(Core|Gui)?Application::exec', 'QEventLoop::exec']

# A frame that each nested loop has once more.
loop_turns:
  symbols: ['__CFRunLoopRun$']

# What a loop calls several times in one turn.
loop_chores:
  symbols: ['__CFRunLoopDo(Observers|Blocks)$']

# Under one of these a loop's wait is somebody's work. AppKit handles an event after its run loop has returned, so a
# loop that a click starts has no other above it.
callouts:
  symbols: ['__CFRUNLOOP_IS_', '.* (sendEvent:|sendAction:|runModal)', '.*waitUntilExit', '_dispatch_main_queue_drain',
            'AEProcessAppleEvent', '__CFNOTIFICATIONCENTER_IS_CALLING_OUT', '.* (finishLaunching|_shouldTerminate)\]']

# What a loop calls to wait for its next event, and the calls below that.
loop_waits:
  symbols: ['__CFRunLoopServiceMachPort$', '__CFRunLoopRun$', 'mach_msg_server']
messages:
  symbols: ['mach_msg', 'kevent(64)?$']

# A thread that waits under one of these has nothing left to do.
done:
  symbols: ['__workq_kernreturn', 'dispatch_main$', 'pthread_exit$']

# Where a thread other than the main one waits for its next job.
parked:
  symbols: ['_dispatch_sig_thread', '_dispatch_mgr_', '_dispatch_worker_thread$',
            'CVDisplayLink::runIOThread', 'caulk::\S*(worker_thread::run|thread_proxy)', 'scavenger_thread_main',
            'WTF::AutomaticThread', 'bmalloc::Scavenger', 'HALC_ProxyIOContext::IOWorkLoop', 'uv__io_poll',
            'base::(MessagePump\w+::Run|internal::WorkerThread::Delegate::WaitForWork)', 'node::\S*BlockingPop',
            'tokio::runtime::\S*(worker::Context::park|blocking::pool::Inner::run)', 'rayon_core::sleep::',
            'QThreadPoolThread::run', 'QEventDispatcher\w+::processEvents', 'runtime\.(pthread_cond_\w+|kevent)_tramp']

# They call back at once, so a function on both sides of one has only recursed.
iterators:
  symbols: ['(closure #\d+ in )*\w*(Sequence|Collection|Array|Dictionary|Set|Optional|Result|String)\b',
            '_{0,2}NS(ARRAY|DICTIONARY|SET)_IS_CALLING', '-\[_*NS\w*(Array|Dictionary|Set)\w*(\(\w+\))? ', 'CF\w+Apply',
            '_?(swift_)?dispatch_apply', '_dispatch_client_callout2', '(static )?OS_dispatch_queue\.concurrentPerform',
            'autoreleasepool', 'with(Unsafe|out)\w+', 'qsort', 'objc_msgSend',
            '(partial apply|thunk|protocol witness) ', '_?JSON\w*(De|En)cod', '\w*(Keyed|Unkeyed)\w+Container']

# ---- Waits
#
# A thread waits if its innermost named frame fits `symbols`. The wait is of the first kind that any frame below the
# app's code fits, by `symbols` or by `under`. `look_for` says who can be to blame: another thread that is the `holder`,
# the thread it`self`, or a full `pool`. Waits with the same `words` are alike.
# A thread in a wait that `has_no_owner` is never the likely holder of another such wait. One that `is_vague` is also like any
# other that ends in the same call, except a wait for the main thread.
waits:
  network:
    words: the network
    under: ['-\[NSHost blocking', 'getaddrinfo', 'gethostby', 'getnameinfo', '_?mdns_', '.*sendSynchronousRequest',
            'CFURLConnectionSendSynchronous', 'SCNetworkReachabilityGetFlags', 'CFHostStartInfoResolution']
    symbols: ['__(accept|connect|recvfrom|recvmsg)(_nocancel)?$']
  process:
    words: another process
    under: ['xpc_\w+_sync']
    symbols: [&messages ['mach_msg(2|_overwrite)?_trap$'], 'mach_msg$', '__wait4(_nocancel)?$',
              '__NSXPCCONNECTION_IS_WAITING', '-\[NS(Concrete)?Task waitUntilExit']
  main-thread:
    words: the main thread
    look_for: [holder, self]
    is_for_main: true
    under: ['-\[NSObject\S* performSelectorOnMainThread', '_CFXNotificationPost']
    symbols: &main ['_dispatch_thread_main_event_wait_slow', 'WTF::callOnMain\w*AndWait']
  parallel:
    words: its own parallel work
    look_for: [holder]
    advice: make each iteration cheaper, or start the loop off the main thread
    under: ['_?dispatch_apply']
  queue:
    words: a queue
    look_for: [holder, self, pool]
    advice: use async in place of the wait, or keep long work off that queue
    symbols: &queues ['__DISPATCH_WAIT_FOR_QUEUE__', '_dispatch_(barrier_)?sync_(wait|f_slow)$', '-\[NSOperation\w* waitUntil',
                      '_dispatch_event_loop_wait_for_ownership', '_dispatch_thread_event_wait_slow']
  group:
    words: a group
    has_no_owner: true
    look_for: [holder, pool]
    advice: carry on in the group's notify in place of the wait
    symbols: &groups ['_?dispatch_group_wait']
  thread:
    words: a thread
    look_for: [holder]
    advice: let that thread end without waiting for it, or join it off the main thread
    under: ['std::\S*thread::\S*join', 'QThread::wait', '-\[NSObject\S* performSelector:onThread']
    symbols: &threads ['_?pthread_join']
  lock:
    words: a lock
    look_for: [holder, self]
    under: ['_dispatch_once_wait', '<?parking_lot::\S*(mutex|rwlock)', 'take_gil', 'QBasicMutex::lock']
    symbols: &locks ['__psynch_(mutexwait|rw_\w+)$', '_os_unfair_lock_lock_slow', '_pthread_mutex_\w*lock_(slow|wait)',
                     '_pthread_rwlock_lock_(slow|wait)']
  semaphore:
    words: a semaphore
    has_no_owner: true
    look_for: [holder, pool]
    advice: await the result, or take it in a completion handler, in place of blocking until it comes
    symbols: &semaphores ['semaphore_(timed)?wait(_signal)?_trap$', '_?dispatch_semaphore_wait', '_dispatch_sema4_\w*wait']
  condition:
    words: a condition
    has_no_owner: true
    look_for: [holder, self, pool]
    advice: find who signals the condition, and do not wait for it on the main thread
    under: ['-\[NSCondition\w* (wait|lockWhen)']
    symbols: &conditions ['__psynch_cvwait$', '_?pthread_cond_(timed)?wait']
  some-lock: # the call that locks, queues and groups all wait in
    words: a lock
    look_for: [holder]
    is_vague: true
    symbols: &ulocks ['__ulock_wait2?$']
  other:
    symbols: ['__semwait_signal(_nocancel)?$', 'kevent(64|_id|_qos)?$', '__p?select$', 'poll$', '__sigwait$', 'flock$',
              '__sigsuspend(_nocancel)?$', 'mach_wait_until$', 'iokit_user_client_trap$', '__workq_kernreturn$',
              'start_wqthread$']

# ---- Classes and activities
#
# Of each, a stack has the first that a frame from the culprit down fits, or else the first that a frame above it fits.
# `when` narrows an entry to a thread that is `running`, `waiting`, in a `loop-wait`, or in `no-loop-wait`. `advice` follows
# "look at FUNCTION, and". A class's advice is for the main thread, and an activity's takes its place.
classes:
  locks:
    symbols: [*main, *groups, *threads, *locks, *semaphores, *conditions, *ulocks, *queues]
    when: waiting
    advice: find who holds the lock, and for how long
  file-io:
    symbols: ['_*(guarded_)?(p?readv?|p?writev?|open(at)?|close|f?l?stat(at|fs)?(64)?|[fm]?sync|fdatasync|fcntl|lseek)(_nocancel|_np|\$\w+)?$',
              '_*(f?truncate|f?access(at)?|f?ch(mod|own|flags)\w*|f?(get|set|list|remove)xattr|rename\w*|mkdir\w*|rmdir)(\$\w+)?$',
              '_*((un|sym|read)?link(at)?|f?[gs]etattrlist\w*|f?utimes|getdirentries\w*|f?clonefile\w*|copyfile)$',
              '_*(exchangedata|fsgetpath|searchfs)$']
    in: ['libsystem_kernel.*']
    advice: move the file work off the main thread
  ipc:
    symbols: *messages
    when: no-loop-wait
    advice: make the call asynchronous
  swiftui:
    symbols: ['.*AG::(Graph|Subgraph)', '.*GraphHost\.flushTransactions']
  layout:
    symbols: ['CA::Transaction::commit', 'CA::Layer::layout_if_needed', '.*layout(Subtree|Below)IfNeeded',
              '-\[NS\w+(\(\w+\))? (_?layout|updateConstraints)', '-\[NSISEngine ', '-\[UIView\S* layoutSublayersOfLayer']
  sleep:
    symbols: ['\+\[NSThread sleep', '(nano|u)?sleep$', '__semwait_signal(_nocancel)?$', 'mach_wait_until$']
    in: ['Foundation', 'libsystem.*']
    advice: replace the sleep with a timer
  subprocess:
    symbols: ['-\[NS(Concrete)?Task (waitUntilExit|launch)', 'node::SyncProcessRunner::',
              '(__)?(wait4|waitpid|waitid|posix_spawnp?|fork|system|popen|pclose)(_nocancel)?$']
    in: ['Foundation', 'libsystem.*', 'Electron Framework', '(lib)?node.*']
    advice: wait for the process off the main thread
  database:
    symbols: ['sqlite3']
    images: ['libsqlite3.*', 'CoreData', 'SwiftData']
    advice: move the query off the main thread
  images:
    images: ['ImageIO', 'CoreImage', 'vImage', 'AppleJPEG', 'lib(JPEG|Png|GIF|TIFF)\.dylib']
    advice: decode the image off the main thread
  cpu:
    when: running

# Each has an `example`, the frames under an app's function, which runs as its test. Put the specific before the general.
# One with `words` is a wait that nobody is to blame for, and its advice stands alone.
activities:
  modal:
    when: loop-wait
    symbols:
      - '[-+]\[(NSAlert|NSSavePanel|NSOpenPanel|NSPrintPanel|NSPageLayout|NSApplication)(\(\w+\))? runModal'
      - '[-+]\[NSApplication(\(\w+\))? _doModalLoop'
      - '[-+]\[NSMenuTrackingSession(\(\w+\))? startRunningMenuEventLoop'
      - '[-+]\[NSMenu(\(\w+\))? popUp'
      - '_NSPopUpMenu'
      - '_?NSHandleCarbonMenuEvent'
      - 'MenuSelectCore'
      - 'PopUpMenuSelectCore'
      - '[-+]\[NSCoreDragManager(\(\w+\))? _dragUntilMouseUp'
      - 'CoreDragStartDragging'
      - '[-+]\[NS\w*Cell(\(\w+\))? trackMouse:'
      - '[-+]\[NSWindow(\(\w+\))? trackEventsMatchingMask:'
      - 'NSControlTrackMouse'
      - 'CFUserNotification(DisplayAlert|ReceiveResponse)'
    words: the user
    advice: the thread was waiting for the user in a dialog, menu or drag, which is no stall
    example:
      - '-[NSAlert runModal]  (in AppKit)'
      - '-[NSApplication runModalForWindow:]  (in AppKit)'
      - '__CFRunLoopServiceMachPort  (in CoreFoundation)'
      - 'mach_msg2_trap  (in libsystem_kernel.dylib)'
  keychain:
    symbols:
      - 'SecItem(Add|CopyMatching|Delete|Update)'
      - 'SecKeychain'
      - 'SecKeyCreate(Signature|DecryptedData|RandomKey)'
    advice: use the keychain off the main thread, and keep what you read
    example: ['SecItemCopyMatching  (in Security)', 'mach_msg2_trap  (in libsystem_kernel.dylib)']
  code-signing:
    symbols: ['Sec(Static)?Code(CheckValidity|CopySigningInformation|CopyGuestWithAttributes)', 'SecAssessment']
    advice: check code signatures on a background queue, and keep the result
    example: ['SecStaticCodeCheckValidity  (in Security)', 'read  (in libsystem_kernel.dylib)']
  trust:
    symbols: ['SecTrust(Evaluate(?!Async)|Copy|GetTrustResult|SettingsCopy)']
    advice: evaluate certificates on a background queue, with SecTrustEvaluateAsyncWithError
    example:
      - 'SecTrustEvaluateWithError  (in Security)'
      - 'xpc_connection_send_message_with_reply_sync  (in libxpc.dylib)'
  authorization:
    symbols:
      - 'Authorization(CopyRights|Create|ExecuteWithPrivileges)$'
      - 'SMJobBless'
      - '[-+]\[SMAppService(\(\w+\))? '
      - '[-+]\[LAContext(\(\w+\))? canEvaluatePolicy'
    advice: ask for rights and service status off the main thread, since the call waits for a system daemon
    example:
      - '-[SMAppService status]  (in ServiceManagement)'
      - 'xpc_connection_send_message_with_reply_sync  (in libxpc.dylib)'
  html-import:
    symbols: ['[-+]\[NSHTMLReader(\(\w+\))? ']
    advice: parse the HTML once and keep the result, or use AttributedString(markdown:), which needs no WebKit
    example:
      - '-[NSHTMLReader attributedString]  (in UIFoundation)'
      - '-[NSHTMLReader _loadUsingWebKit]  (in UIFoundation)'
  network:
    symbols:
      - '[-+]\[NSURLConnection(\(\w+\))? sendSynchronousRequest'
      - 'CFURLConnectionSendSynchronousRequest'
      - 'getaddrinfo$'
      - 'getnameinfo$'
      - 'gethostby(name|addr)'
      - '[-+]\[NSHost(\(\w+\))? '
      - '[-+]\[NSProcessInfo(\(\w+\))? hostName'
      - 'CFHostStartInfoResolution'
      - 'SCNetworkReachabilityGetFlags'
    advice: make requests with URLSession's async methods, and look up host names off the main thread
    example:
      - '+[NSURLConnection sendSynchronousRequest:returningResponse:error:]  (in CFNetwork)'
      - 'semaphore_wait_trap  (in libsystem_kernel.dylib)'
  photos:
    symbols:
      - '[-+]\[PH(Asset|AssetCollection|Collection)(\(\w+\))? fetch'
      - '[-+]\[PHImageManager(\(\w+\))? request'
      - '[-+]\[PHPhotoLibrary(\(\w+\))? performChangesAndWait'
      - '[-+]\[PHFetchResult(\(\w+\))? '
    advice: fetch from the photo library off the main thread, and request images with isSynchronous off
    example:
      - '+[PHAsset fetchAssetsWithOptions:]  (in Photos)'
      - '-[NSManagedObjectContext performBlockAndWait:]  (in CoreData)'
  contacts:
    symbols: ['[-+]\[CNContactStore(\(\w+\))? (enumerate|unified|execute|groups|containers)']
    advice: fetch contacts on a background queue, and ask only for the keys that you show
    example:
      - '-[CNContactStore unifiedContactsMatchingPredicate:keysToFetch:error:]  (in Contacts)'
      - 'xpc_connection_send_message_with_reply_sync  (in libxpc.dylib)'
  calendar:
    symbols: ['[-+]\[EKEventStore(\(\w+\))? (init|events|enumerate|calendars|save|commit|remove)']
    advice: keep one EKEventStore, and query it on a background queue
    example:
      - '-[EKEventStore eventsMatchingPredicate:]  (in EventKit)'
      - 'xpc_connection_send_message_with_reply_sync  (in libxpc.dylib)'
  swift-data:
    symbols:
      - '(dispatch thunk of )?ModelContext\.(fetch|save|delete|enumerate|transaction)'
      - 'ModelContainer\.(__allocating_)?init'
      - 'Query\.wrappedValue\.getter'
    advice: narrow the fetch with a predicate and fetchLimit, or move the work to a ModelActor made off the main thread
    example: ['ModelContext.fetch<A>(_:)  (in SwiftData)', 'NSManagedObjectContext.fetch<A>(_:)  (in CoreData)']
  core-data-store:
    symbols:
      - '[-+]\[NSPersistentStoreCoordinator(\(\w+\))? addPersistentStore'
      - '[-+]\[NSMigrationManager(\(\w+\))? migrate'
      - '[-+]\[NSSQLiteInPlaceMigrationManager(\(\w+\))? '
    advice: open and migrate the store in the background, with shouldAddStoreAsynchronously
    example:
      - '-[NSPersistentStoreCoordinator addPersistentStoreWithType:configuration:URL:options:error:]  (in CoreData)'
      - 'read  (in libsystem_kernel.dylib)'
  core-data:
    symbols:
      - '[-+]\[NSManagedObjectContext(\(\w+\))? (execute|countFor|save:|_?mergeChanges)'
      - '[-+]\[NSManagedObjectContext(\(\w+\))? (obtainPermanent|performBlockAndWait|existingObject)'
      - 'NSManagedObjectContext\.(fetch|count|performAndWait)'
      - '[-+]\[NSFetchedResultsController(\(\w+\))? performFetch'
      - '_PF_FulfillDeferredFault'
      - '_PFFaultHandlerLookupRow'
      - '[-+]\[NSFaultHandler(\(\w+\))? '
    advice: fetch and save on a background context with perform, and set fetchBatchSize on large fetches
    example:
      - '-[NSManagedObjectContext executeFetchRequest:error:]  (in CoreData)'
      - 'sqlite3_step  (in libsqlite3.dylib)'
  vision:
    symbols: ['[-+]\[VN(Image|Sequence)RequestHandler(\(\w+\))? perform']
    advice: perform Vision requests on a background queue
    example:
      - '-[VNImageRequestHandler performRequests:error:]  (in Vision)'
      - '-[MLNeuralNetworkEngine predictionFromFeatures:options:error:]  (in CoreML)'
  core-ml:
    symbols:
      - '[-+]\[MLModel(\(\w+\))? (modelWithContentsOfURL|compileModelAtURL)'
      - '[-+]\[ML\w+(\(\w+\))? predictions?From'
      - 'MLModel\.prediction'
    advice: load the model once with the async MLModel.load, and run predictions off the main thread
    example:
      - '+[MLModel modelWithContentsOfURL:configuration:error:]  (in CoreML)'
      - 'read  (in libsystem_kernel.dylib)'
  location:
    symbols:
      - '[-+]\[CLLocationManager(\(\w+\))? (locationServicesEnabled|authorizationStatus)'
      - '[-+]\[CLLocationManager(\(\w+\))? (accuracyAuthorization|location\])'
    advice: take the status and location from CLLocationManagerDelegate's callbacks instead of asking for them
    example:
      - '+[CLLocationManager locationServicesEnabled]  (in CoreLocation)'
      - 'xpc_connection_send_message_with_reply_sync  (in libxpc.dylib)'
  capture-session:
    symbols: ['[-+]\[AVCaptureSession(\(\w+\))? (startRunning|stopRunning|_?commitConfiguration|addInput|addOutput)']
    advice: configure, start and stop the capture session on a serial queue of its own
    example: ['-[AVCaptureSession startRunning]  (in AVFCapture)', 'mach_msg2_trap  (in libsystem_kernel.dylib)']
  audio:
    symbols:
      - '[-+]\[AVAudioSession(\(\w+\))? (setActive|setCategory|currentRoute|overrideOutput)'
      - '[-+]\[AVAudioEngine(\(\w+\))? (start|stop|prepare|inputNode)'
      - '[-+]\[AVAudioPlayer(\(\w+\))? (prepareToPlay|play\])'
      - 'AudioOutputUnit(Start|Stop)'
      - 'AudioQueue(Start|Stop)'
      - 'AudioObject[GS]etPropertyData'
      - 'AudioDevice(Start|Stop)'
    advice: set up, start and stop audio on a serial background queue
    example:
      - '-[AVAudioSession setActive:withOptions:error:]  (in AudioSession)'
      - 'xpc_connection_send_message_with_reply_sync  (in libxpc.dylib)'
  av-asset:
    symbols:
      - '[-+]\[AV(URL)?Asset(\(\w+\))? (duration|tracks|commonMetadata|metadata|isPlayable)'
      - '[-+]\[AVAssetImageGenerator(\(\w+\))? copyCGImage'
      - '[-+]\[AVAssetReader\w*Output(\(\w+\))? copyNextSampleBuffer'
    advice: await the asset's load(_:) or the generator's image(at:), and read samples off the main thread
    example: ['-[AVAsset duration]  (in AVFCore)', 'mach_msg2_trap  (in libsystem_kernel.dylib)']
  webkit:
    symbols:
      - '[-+]\[WKWebView(\(\w+\))? (initWith|_initializeWith)'
      - '[-+]\[WKProcessPool(\(\w+\))? _?init'
      - 'WebKit::WebProcessPool::(create|WebProcessPool)'
    advice: create the web view when the app is idle, and reuse it
    example: ['-[WKWebView initWithFrame:configuration:]  (in WebKit)', 'dlopen  (in libdyld.dylib)']
  apple-events:
    symbols:
      - 'AESend(Message)?$'
      - 'AEDeterminePermissionToAutomateTarget'
      - '[-+]\[NSAppleScript(\(\w+\))? (execute|compile)'
      - '[-+]\[NSAppleEventDescriptor(\(\w+\))? sendEvent'
      - 'OSA(Execute|DoScript|Compile)'
    advice: send Apple events off the main thread with a timeout, or run the script with NSUserAppleScriptTask
    example:
      - '-[NSAppleScript executeAndReturnError:]  (in Foundation)'
      - 'AESendMessage  (in AE)'
      - 'mach_msg2_trap  (in libsystem_kernel.dylib)'
  accessibility:
    symbols: ['_?AXUIElement(Copy|SetAttribute|Perform|IsAttribute|GetAttribute)', 'AXObserverAddNotification']
    advice: query other apps off the main thread, and shorten the wait with AXUIElementSetMessagingTimeout
    example: ['AXUIElementCopyAttributeValue  (in HIServices)', 'mach_msg2_trap  (in libsystem_kernel.dylib)']
  permissions:
    symbols: ['TCCAccess(Request|Preflight|Check)', 'AXIsProcessTrusted', 'CG(Preflight|Request)\w+Access']
    advice: check the privacy permission off the main thread, and keep the answer
    example: ['TCCAccessPreflight  (in TCC)', 'xpc_connection_send_message_with_reply_sync  (in libxpc.dylib)']
  pasteboard:
    symbols: ['[-+]\[(NS|UI|_UIConcrete)Pasteboard(\(\w+\))? ', 'CFPasteboard(Copy|GetItem|GetGeneration)']
    advice: read only the pasteboard types that you need, and only on a paste, since their owner may be slow to answer
    example:
      - '-[NSPasteboard dataForType:]  (in AppKit)'
      - 'CFPasteboardCopyData  (in CoreFoundation)'
      - 'xpc_connection_send_message_with_reply_sync  (in libxpc.dylib)'
  file-icons:
    symbols:
      - '[-+]\[NSWorkspace(\(\w+\))? iconFor'
      - '[-+]\[(ISIconManager|ISConcreteIcon|NSISIconImageRep)(\(\w+\))? '
      - 'QLThumbnailImageCreate'
    advice: load file icons in the background, with QLThumbnailGenerator, and cache them
    example:
      - '-[NSWorkspace iconForFile:]  (in AppKit)'
      - 'xpc_connection_send_message_with_reply_sync  (in libxpc.dylib)'
  bookmarks:
    symbols:
      - '[-+]\[NSURL(\(\w+\))? (URLByResolvingBookmark|initByResolvingBookmark|bookmarkDataWith)'
      - 'CFURLCreate(ByResolvingBookmarkData|BookmarkData)'
      - 'URL\.(init\(resolvingBookmarkData|bookmarkData)'
    advice: make and resolve bookmarks off the main thread, and resolve them with withoutMounting
    example:
      - 'CFURLCreateByResolvingBookmarkData  (in CoreFoundation)'
      - 'xpc_connection_send_message_with_reply_sync  (in libxpc.dylib)'
  icloud:
    symbols:
      - '[-+]\[NSFileManager(\(\w+\))? (URLForUbiquityContainer|ubiquityIdentityToken)'
      - '[-+]\[NSFileManager(\(\w+\))? (setUbiquitous|startDownloadingUbiq|evictUbiq)'
      - '[-+]\[NSUbiquitousKeyValueStore(\(\w+\))? '
    advice: call iCloud's file and key-value APIs on a background queue, and keep the container's URL
    example:
      - '-[NSFileManager URLForUbiquityContainerIdentifier:]  (in Foundation)'
      - 'xpc_connection_send_message_with_reply_sync  (in libxpc.dylib)'
  file-coordination:
    symbols: ['[-+]\[NSFileCoordinator(\(\w+\))? _*(blockOnAccessClaim|withAccessArbiter:blockOn)']
    advice: use NSFileCoordinator's asynchronous coordinate(with:queue:byAccessor:)
    example:
      - '-[NSFileCoordinator(NSPrivate) _blockOnAccessClaim:withAccessArbiter:]  (in Foundation)'
      - 'semaphore_wait_trap  (in libsystem_kernel.dylib)'
  launch-services:
    symbols:
      - '[-+]\[NSWorkspace(\(\w+\))? (open|launch|URLs?ForApplication|fullPathFor|absolutePathFor)'
      - '_?LS(Open|Copy|Register|FindApplication)'
      - '_LSContextInit'
      - '[-+]\[LSApplicationWorkspace(\(\w+\))? '
    advice: look up apps off the main thread, and open things with the methods that take a completion handler
    example:
      - '-[NSWorkspace URLForApplicationWithBundleIdentifier:]  (in AppKit)'
      - '_LSCopyServerStore  (in LaunchServices)'
      - 'xpc_connection_send_message_with_reply_sync  (in libxpc.dylib)'
  user-defaults:
    symbols:
      - '[-+]\[NSUserDefaults(\(\w+\))? (synchronize|\w+ForKey:|set\w+:forKey:|dictionaryRepresentation)'
      - '_?CFPreferences\w*(Copy|Set|Synchronize)'
    advice: keep large or fast-changing values out of UserDefaults, and drop any call to synchronize
    example:
      - '-[NSUserDefaults(NSUserDefaults) objectForKey:]  (in Foundation)'
      - 'xpc_connection_send_message_with_reply_sync  (in libxpc.dylib)'
  child-process:
    symbols:
      - '[-+]\[NS(Concrete)?Task(\(\w+\))? (waitUntilExit|launch)'
      - '(__)?wait4(_nocancel)?$'
      - 'waitpid$'
      - 'system$'
      - 'p(open|close)$'
      - 'posix_spawnp?$'
      - 'node::SyncProcessRunner::'
    advice: launch the process off the main thread, and use its terminationHandler instead of waiting
    example: ['-[NSConcreteTask waitUntilExit]  (in Foundation)', 'mach_msg2_trap  (in libsystem_kernel.dylib)']
  symbolication:
    symbols:
      - '[-+]\[(NSThread|NSException)(\(\w+\))? callStackSymbols'
      - 'backtrace_symbols'
      - 'dladdr$'
      - 'CSSymbolicatorCreate'
    advice: record callStackReturnAddresses, and turn them into names later on a background queue
    example:
      - '+[NSThread callStackSymbols]  (in Foundation)'
      - 'backtrace_symbols  (in libsystem_c.dylib)'
      - 'dladdr  (in libdyld.dylib)'
  shader-compile:
    symbols:
      - '[-+]\[\w*(MTL|AGX)\w*Device(\(\w+\))? new(RenderPipelineState|ComputePipelineState|LibraryWithSource)'
      - '[-+]\[MTLCompiler(\(\w+\))? '
      - 'gl(CompileShader|LinkProgram)'
    advice: build pipelines ahead of use with the completion-handler methods, or ship them in an MTLBinaryArchive
    example:
      - '-[_MTLDevice newLibraryWithSource:options:error:]  (in Metal)'
      - 'xpc_connection_send_message_with_reply_sync  (in libxpc.dylib)'
  drawable:
    symbols:
      - '[-+]\[CAMetalLayer(\(\w+\))? nextDrawable'
      - '[-+]\[MTKView(\(\w+\))? current(Drawable|RenderPassDescriptor)'
      - 'CAMetalLayerPrivateNextDrawable'
    advice: ask for the drawable as late as you can, and draw off the main thread and only while the view is visible
    example: ['-[CAMetalLayer nextDrawable]  (in QuartzCore)', 'semaphore_timedwait_trap  (in libsystem_kernel.dylib)']
  core-image:
    symbols: ['[-+]\[CIContext(\(\w+\))? (createCGImage|render:|init|contextWith|\w+RepresentationOfImage)']
    advice: reuse one CIContext, and render with it off the main thread
    example:
      - '-[CIContext createCGImage:fromRect:]  (in CoreImage)'
      - '-[_MTLCommandBuffer waitUntilCompleted]  (in Metal)'
  gpu-wait:
    symbols:
      - '[-+]\[\w*CommandBuffer(\(\w+\))? waitUntil(Completed|Scheduled)'
      - 'gl(Finish|ReadPixels|ClientWaitSync)'
      - 'CGLFlushDrawable'
    advice: carry on in addCompletedHandler, or on a render thread, instead of waiting for the GPU
    example: ['-[_MTLCommandBuffer waitUntilCompleted]  (in Metal)', '__psynch_cvwait  (in libsystem_kernel.dylib)']
  pdf:
    symbols:
      - '[-+]\[PDFDocument(\(\w+\))? (initWith|findString|string\]|dataRepresentation|writeTo)'
      - '[-+]\[PDFPage(\(\w+\))? (thumbnail|drawWithBox|string\])'
      - 'CGContextDrawPDFPage'
      - 'CGPDFDocumentCreate'
    advice: open, search and render PDF pages on a background queue, and cache the images
    example: ['-[PDFPage thumbnailOfSize:forBox:]  (in PDFKit)', 'CGContextDrawPDFPage  (in CoreGraphics)']
  image-encode:
    symbols:
      - '_?UIImage(PNG|JPEG|HEIC)Representation'
      - 'CGImageDestination(Finalize|AddImage)'
      - '[-+]\[NSBitmapImageRep(\(\w+\))? representation'
      - '[-+]\[NSImage(\(\w+\))? TIFFRepresentation'
    advice: encode images on a background queue
    example:
      - 'UIImagePNGRepresentation  (in UIKitCore)'
      - 'CGImageDestinationFinalize  (in ImageIO)'
      - 'deflate  (in libz.1.dylib)'
  image-decode:
    symbols:
      - 'CGImageSourceCreate(Image|Thumbnail)AtIndex'
      - 'IIOImageProviderInfo::'
      - '\w+ReadPlugin::(copyImageBlock|[dD]ecode|DoDecode)'
      - 'applejpeg_decode'
      - 'DecodeImage(Data|Stream)'
      - '(LZW|NeXT|VP8|WebP)Decode'
      - 'jpeg_huff_decode'
    advice: decode images in the background at the size shown, with byPreparingThumbnail or an ImageIO thumbnail
    example: ['CGContextDrawImage  (in CoreGraphics)', 'applejpeg_decode_image_all  (in AppleJPEG)']
  fonts:
    symbols:
      - 'CTFontManager(Register|CopyAvailable)'
      - 'CTFont(Descriptor|Collection)CreateMatching'
      - '[-+]\[NSFontManager(\(\w+\))? available'
      - '[-+]\[UIFont(\(\w+\))? (familyNames|fontNamesFor)'
    advice: list, match and register fonts once, off the main thread
    example:
      - 'CTFontManagerRegisterFontsForURL  (in CoreText)'
      - 'xpc_connection_send_message_with_reply_sync  (in libxpc.dylib)'
  regex:
    symbols:
      - '[-+]\[(NSRegularExpression|NSDataDetector)(\(\w+\))? '
      - 'Regex\.(init|firstMatch|wholeMatch|prefixMatch)'
      - 'uregex_'
      - 'icu::Regex(Matcher|Pattern|Compile)::'
      - 'reg(comp|exec)$'
    advice: compile the pattern once, check it for backtracking, and match long text off the main thread
    example:
      - '-[NSRegularExpression initWithPattern:options:error:]  (in Foundation)'
      - 'uregex_open  (in libicucore.A.dylib)'
  formatter:
    symbols:
      - '[-+]\[NS\w+Formatter(\(\w+\))? '
      - 'CF(Date|Number)Formatter(Create|Get)'
      - 'udat_(open|format|parse)'
      - 'unum_open'
    advice: create the formatter once and reuse it, or use a FormatStyle, which is cached for you
    example: ['-[NSDateFormatter stringFromDate:]  (in Foundation)', 'udat_open  (in libicucore.A.dylib)']
  json:
    symbols:
      - '[-+]\[NSJSONSerialization(\(\w+\))? '
      - '(dispatch thunk of )?_*JSON(De|En)coder(Impl)?\.'
      - 'JSON(Scanner|Writer)\.'
    advice: decode and encode JSON off the main thread, and hand only the result back
    example: ['JSONDecoder.decode<A>(_:from:)  (in Foundation)', 'JSONScanner.scan()  (in Foundation)']
  nib:
    symbols:
      - '[-+]\[(UINib|NSNib)(\(\w+\))? _?instantiate'
      - '[-+]\[NSBundle(\(\w+\))? loadNib'
      - '[-+]\[(UIStoryboard|NSStoryboard)(\(\w+\))? _*instantiate'
    advice: split the nib or storyboard scene, and load each part only when it is shown
    example:
      - '-[UINib instantiateWithOwner:options:]  (in UIKitCore)'
      - '-[UINibDecoder decodeObjectForKey:]  (in UIFoundation)'
  archiving:
    symbols: ['[-+]\[NSKeyed(Una|A)rchiver(\(\w+\))? (unarchive|archive)', '(static )?NSKeyedUnarchiver\.unarchive']
    advice: archive and unarchive on a background queue, and in smaller pieces
    example:
      - '+[NSKeyedArchiver archivedDataWithRootObject:requiringSecureCoding:error:]  (in Foundation)'
      - '_encodeObject  (in Foundation)'
  property-list:
    symbols:
      - '[-+]\[NSPropertyListSerialization(\(\w+\))? '
      - '(dispatch thunk of )?PropertyList(De|En)coder\.'
      - 'CFPropertyList(CreateWith|CreateData|Write)'
    advice: read and write large property lists off the main thread, in the binary format
    example:
      - 'PropertyListDecoder.decode<A>(_:from:)  (in Foundation)'
      - 'CFPropertyListCreateWithData  (in CoreFoundation)'
  xml:
    symbols:
      - '[-+]\[NSXMLParser(\(\w+\))? parse'
      - '[-+]\[NSXMLDocument(\(\w+\))? initWith'
      - '[-+]\[NSXMLNode(\(\w+\))? nodesForXPath'
      - '(xml|html)(Parse|Read)(Chunk|Document|Memory|File)'
    advice: parse XML on a background queue
    example: ['-[NSXMLParser parse]  (in Foundation)', 'xmlParseChunk  (in libxml2.2.dylib)']
  sqlite-busy:
    symbols: ['sqlite3?(DefaultBusyCallback|InvokeBusyHandler)', 'btreeInvokeBusyHandler']
    advice: shorten the other connection's write, which locks the database, or use WAL mode so that reads go on
    example: ['sqlite3_step  (in libsqlite3.dylib)', 'sqliteDefaultBusyCallback  (in libsqlite3.dylib)']
  sqlite:
    symbols: ['sqlite3_']
    images: ['libsqlite3(\.\d+)?\.dylib']
    advice: query off the main thread, and look for a missing index with EXPLAIN QUERY PLAN
    example: ['sqlite3_step  (in libsqlite3.dylib)', 'read  (in libsystem_kernel.dylib)']
  loading-code:
    symbols:
      - 'dlopen(_from|_preflight)?$'
      - 'dyld4::APIs::dlopen'
      - '[-+]\[NSBundle(\(\w+\))? load(\]|AndReturnError)'
      - '_?CFBundleLoadExecutable'
    advice: load the library or plug-in on a background queue before it is needed
    example: ['dlopen  (in libdyld.dylib)', 'dyld4::APIs::dlopen_from(char const*, int, void*)  (in dyld)']
  text-layout:
    symbols:
      - '[-+]\[NSLayoutManager(\(\w+\))? _?(ensure|fill|glyphRangeFor|usedRect|boundingRect)'
      - '[-+]\[NSTextLayoutManager(\(\w+\))? ensureLayout'
      - '[-+]\[NS\w*Typesetter(\(\w+\))? '
      - '[-+]\[NS(Attributed)?String(\(\w+\))? (boundingRectWithSize|sizeWithAttributes)'
      - '__NSStringDrawingEngine'
      - 'CT(Framesetter|Typesetter)(Create|Suggest)'
      - 'CTLineCreate'
    advice: lay out only the text that is visible, and cache the sizes that you measure
    example:
      - '-[NSLayoutManager ensureLayoutForTextContainer:]  (in UIFoundation)'
      - 'CTLineCreateWithAttributedString  (in CoreText)'
  compression:
    symbols:
      - 'compression_(encode_buffer|decode_buffer|stream_process)'
      - '[-+]\[NSData(\(\w+\))? (de)?compressedData'
      - '(in|de)flate$'
      - 'BZ2_bz'
    images: ['libcompression\.dylib']
    advice: compress and decompress on a background queue
    example: ['compression_decode_buffer  (in libcompression.dylib)', 'lzfseDecode  (in libcompression.dylib)']
  hashing:
    symbols:
      - 'CC_(MD5|SHA\d+)'
      - 'CCKeyDerivationPBKDF'
      - 'CCCrypt'
      - '(static )?(HashFunction|SHA\d+|AES\.GCM|ChaChaPoly)\.(hash\(data|update|seal|open)'
    advice: hash, encrypt and derive keys on a background queue
    example: ['CCKeyDerivationPBKDF  (in libcommonCrypto.dylib)', 'ccpbkdf2_hmac  (in libcorecrypto.dylib)']
  base64:
    symbols: ['[-+]\[NSData(\(\w+\))? _?(base64Encoded|initWithBase64)', 'Data\.(base64Encoded|init\(base64Encoded)']
    advice: convert large Base64 data off the main thread, or pass the bytes as they are
    example: ['Data.base64EncodedString(options:)  (in Foundation)']
  directory-listing:
    symbols:
      - '[-+]\[NSFileManager(\(\w+\))? (contentsOfDirectory|subpaths)'
      - '[-+]\[NS(URL|All\w+)(Directory|Path)?Enumerator(\(\w+\))? nextObject'
      - 'getattrlistbulk$'
      - 'fts_read'
      - 'readdir'
    advice: list folders on a background queue, and prefetch attributes with includingPropertiesForKeys
    example:
      - '-[NSFileManager contentsOfDirectoryAtPath:error:]  (in Foundation)'
      - 'getattrlistbulk  (in libsystem_kernel.dylib)'
  status-item:
    symbols:
      - '[-+]\[NSStatusBar(\(\w+\))? _?statusItemWith'
      - '[-+]\[NS(Scene)?StatusItem(\(\w+\))? _?(set|adjustLength|updateReplicant)'
    advice: keep one status item, and update it only when its content changes
    example: ['-[NSStatusItem setLength:]  (in AppKit)', 'mach_msg2_trap  (in libsystem_kernel.dylib)']
  window-server:
    symbols:
      - '(CG|SL)WindowList(Copy|Create)'
      - '(CG|SL)DisplayCreateImage'
      - '(SLS|CGS)CopyWindows'
      - '(CG|SL)CompleteDisplayConfiguration'
    advice: query the window server less often and off the main thread, and capture with ScreenCaptureKit
    example: ['SLWindowListCopyWindowInfo  (in SkyLight)', 'mach_msg2_trap  (in libsystem_kernel.dylib)']
  logging:
    symbols:
      - '_?NSLogv?$'
      - '_CFLogv'
      - '_os_log_impl'
      - '(debugP|p)rint\(_:separator:terminator:'
      - '[-+]\[OSLogStore(\(\w+\))? '
    advice: log less on this path, use Logger's debug level for detail, and read logs off the main thread
    example: ['NSLog  (in Foundation)', '_CFLogvEx3  (in CoreFoundation)', 'writev  (in libsystem_kernel.dylib)']
  file-access:
    symbols:
      - '[-+]\[(NSData|NSString)(\(\w+\))? (initWithContentsOf|\w+WithContentsOf|writeTo)'
      - '(@nonobjc )?(NS)?(Data|String)\.(init\(contentsOf|write\(to)'
      - '[-+]\[NSFileManager(\(\w+\))? (contentsAtPath|createFile|(copy|move|remove|trash)Item)'
      - 'CF(ReadStreamRead|WriteStreamWrite)'
      - 'CFURL(CreateData|WriteData)AndProp'
      - '_*fread$'
    advice: read and write files off the main thread, since a disk or a network volume can take seconds
    example: ['Data.init(contentsOf:options:)  (in Foundation)', 'read  (in libsystem_kernel.dylib)']
  xpc:
    symbols:
      - 'xpc_connection_send_message_with_reply_sync'
      - 'xpc_session_send_message_with_reply_sync'
      - '__NSXPCCONNECTION_IS_WAITING_FOR_A_SYNCHRONOUS_REPLY__'
    advice: make this call off the main thread, or use its asynchronous form, since it waits for another process
    example:
      - '__NSXPCCONNECTION_IS_WAITING_FOR_A_SYNCHRONOUS_REPLY__  (in Foundation)'
      - 'xpc_connection_send_message_with_reply_sync  (in libxpc.dylib)'
  lazy-stack:
    symbols:
      - 'LazySubviewPlacements\.'
      - '_?LazyLayoutViewCache\.'
      - 'Lazy(HV|H|V)?(Stack|Grid)(Layout)?(<[^>]*>)?\.(place|sizeThatFits|measure)'
    advice: give the lazy stack's rows stable ids and steady heights, and do not nest lazy stacks, or use List
    example:
      - 'specialized LazySubviewPlacements.updateValue()  (in SwiftUICore)'
      - '_LazyLayoutViewCache.withMutableCacheState<A, B>(type:_:)  (in SwiftUICore)'
  table-reload:
    symbols:
      - '[-+]\[(UI|NS)(Table|Collection|Outline)View(\(\w+\))? reload(Data|Item)'
      - '[-+]\[(UI|NS)(Table|Collection)View(\(\w+\))? (_?endUpdates|_?performBatchUpdates)'
      - '[-+]\[_*(UI|NS)\w*DiffableDataSource(\(\w+\))? _?apply'
    advice: update only the rows that changed, with reconfigureItems or row-level reloads, and keep cells cheap
    example: ['-[UITableView reloadData]  (in UIKitCore)', '-[UITableView noteNumberOfRowsChanged]  (in UIKitCore)']
  auto-layout:
    symbols:
      - '[-+]\[NSISEngine(\(\w+\))? _?(optimize|tryToAdd|tryAdding|removeConstraint|substituteOut|pivot|minimize|fixUp)'
      - '[-+]\[UIView(\(\w+\))? _?systemLayoutSizeFitting'
      - '[-+]\[NSLayoutConstraint(\(\w+\))? (de)?activateConstraints'
    advice: use fewer constraints, and change their constants instead of removing and adding them
    example: ['-[NSISEngine optimize]  (in CoreAutoLayout)']
  swiftui-layout:
    symbols:
      - 'UnaryLayoutEngine\.sizeThatFits'
      - 'StackLayout\.(UnmanagedImplementation\.)?(sizeThatFits|placeChildren)'
      - 'AG::LayoutDescriptor::make_layout'
    advice: flatten deeply nested stacks, and put long content in a List
    example: ['UnaryLayoutEngine.sizeThatFits(_:)  (in SwiftUICore)', 'StackLayout.sizeThatFits(_:)  (in SwiftUICore)']
  swiftui-update:
    symbols: ['ViewRendererHost\.(render|updateViewGraph)', 'ViewBodyAccessor\.updateBody', 'ViewGraph\.updateOutputs']
    advice: keep slow work out of view bodies, and split views so that a change of state updates fewer of them
    example:
      - 'ViewRendererHost.render(interval:updateDisplayList:)  (in SwiftUI)'
      - 'AG::Graph::UpdateStack::update()  (in AttributeGraph)'
