<?php
// Each run has a database of its own, and a port of its own.
define('DB_HOST', 'localhost:' . getenv('PEER_DATABASE'));
define('DB_NAME', 'newspaper');
define('DB_USER', 'newspaper');
define('DB_PASSWORD', '');
define('DB_CHARSET', 'utf8mb4');
$table_prefix = 'wp_';

$_SERVER['HTTP_HOST'] ??= 'newspaper.example';
define('WP_HOME', "http://{$_SERVER['HTTP_HOST']}");
define('WP_SITEURL', WP_HOME);

// No update checks, pings or mail.
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
define('DISABLE_WP_CRON', true);
// Sent in chunks, a plain page of about 64 KB stalls for 40 ms on loopback. So give its length.
if (($_SERVER['HTTP_ACCEPT_ENCODING'] ?? '') === 'identity') {
    ob_start(function ($page) {
        header('Content-Length: ' . strlen($page));
        return $page;
    });
}

require_once ABSPATH . 'wp-includes/plugin.php';
add_filter('pre_http_request', fn() => new WP_Error('offline'));
add_filter('pre_wp_mail', fn() => false);

require_once ABSPATH . 'wp-settings.php';
