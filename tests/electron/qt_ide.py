"""Shows pages under Electron's schemes in QtWebEngine, which embeds Chromium as Electron does.

Runs in the Python that has PySide6. Takes a JSON file that maps URLs to HTML, and opens those given after it.
"""

import json
import sys
from pathlib import Path

from PySide6.QtCore import QBuffer, QUrl
from PySide6.QtWebEngineCore import QWebEngineProfile, QWebEngineUrlScheme, QWebEngineUrlSchemeHandler
from PySide6.QtWebEngineWidgets import QWebEngineView
from PySide6.QtWidgets import QApplication

SCHEMES = (b"vscode-file", b"vscode-webview")
PAGES = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))


class Pages(QWebEngineUrlSchemeHandler):
    def requestStarted(self, job):
        body = QBuffer(job)
        body.setData(PAGES.get(job.requestUrl().toString().partition("?")[0], "").encode())
        job.reply(b"text/html;charset=utf-8", body)


for name in SCHEMES:
    scheme = QWebEngineUrlScheme(name)
    scheme.setSyntax(QWebEngineUrlScheme.Syntax.Host)
    scheme.setFlags(QWebEngineUrlScheme.Flag.SecureScheme | QWebEngineUrlScheme.Flag.CorsEnabled)
    QWebEngineUrlScheme.registerScheme(scheme)

application = QApplication(sys.argv[:1])
pages = Pages()
for name in SCHEMES:
    QWebEngineProfile.defaultProfile().installUrlSchemeHandler(name, pages)
windows = {url: QWebEngineView() for url in sys.argv[2:]}
for url, window in windows.items():
    window.load(QUrl(url))
    window.show()
application.exec()
