<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  <url><loc>https://example.net/</loc></url>
  <url><loc>https://example.net/easter.html</loc></url>
  <url><loc>https://example.net/christmas.html</loc></url>
</urlset>
