import "@/ui/base.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { Tooltip } from "radix-ui";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { fileServer } from "@/api/files";
import { queryClient } from "@/api/queries";
import "@/messages/english";
import { startSession } from "@/stores/session";
import { ignoreSecondClicks } from "@/ui/doubleClick";
import { listenForFiles } from "@/ui/files/dropping";
import { FileServerContext } from "@/ui/files/server";
import { followTheme } from "@/ui/theme";
import { Toaster } from "@/ui/Toast";
import { App } from "./App";
import { ErrorBoundary } from "./ErrorBoundary";
import { Translated } from "./Translated";

followTheme();
ignoreSecondClicks();
listenForFiles();
startSession();

createRoot(document.getElementById("root")!).render(
  <StrictMode>
    <Translated>
      <QueryClientProvider client={queryClient}>
        <Tooltip.Provider delayDuration={400}>
          <ErrorBoundary>
            <FileServerContext value={fileServer}>
              <App />
            </FileServerContext>
          </ErrorBoundary>
          <Toaster />
        </Tooltip.Provider>
      </QueryClientProvider>
    </Translated>
  </StrictMode>,
);
