<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  <url><loc>https://example.org/</loc></url>
  <url><loc>https://example.org/it/</loc></url>
  <url><loc>https://example.org/loaf/</loc></url>
  <url><loc>https://example.org/privacy/</loc></url>
  <url><loc>https://example.org/starter/</loc></url>
</urlset>
