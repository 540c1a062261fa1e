//! The files through which the service keeps the plugin current, and the thread that loads them.
