<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/nmc/report">
    <file>page.css</file>
    <file>page.js</file>
  </gresource>
</gresources>
